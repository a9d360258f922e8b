/* Numbers as users type and read them. A parser that fails records what it expected. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

bool parse_count(const char *text, uint64_t *count);
/* A finite decimal that is not negative. */
bool parse_decimal(const char *text, double *number);
/* 0 to 100, with or without "%". */
bool parse_percent(const char *text, double *percent);
/* Bytes, or "256M", "256MB", "1.5GiB": K, M, G and T are powers of 1024 in every spelling. */
bool parse_size(const char *text, uint64_t *bytes);
/* Seconds, or "90s", "10m", "10min", "1h30m". */
bool parse_duration(const char *text, double *seconds);

/* "1.5 MiB" and "2 min 05 s". The text lives until exit. */
const char *format_size(uint64_t bytes);
const char *format_duration(double seconds);

/* Seconds on a clock that never goes back. */
double clock_seconds(void);
double timeval_seconds(struct timeval time);
bool time_is_before(struct timespec time, struct timespec limit);
