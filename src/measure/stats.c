/* A ratio is the Hodges-Lehmann estimate of the difference of logarithms, and its interval is the
 * one that belongs to Wilcoxon's tests. For pairs, the estimate is the median of the averages of
 * every two differences; for separate sets, the median of every old value minus every new one. The
 * interval runs from the k-th smallest of those numbers to the k-th largest.
 *
 * If two programs are the same and each pair ran in random order, the sign of each difference is a
 * coin toss whatever the machine was doing. The paired interval assumes no more than that. */
#include "measure/stats.h"

#include "base/text.h"

#include <math.h>
#include <stdint.h>

/* An interval may miss in 5% of trials, and is built to miss in 2%. The rest covers what the theory
 * leaves out: one run warming the caches for the next, and stopping once the scatter is small. */
static const double ALLOWED_RISK = 0.05, PLANNED_RISK = 0.02;
/* Two wild runs can give a margin whose exponential overflows. This one already says nothing. */
static const double WIDEST_MARGIN = 20;
/* Above this many sums the normal curve stands in for the exact distribution, and errs wide. */
enum { EXACT_SUMS = 1300 };

/* Every x[i] + y[j] of two sorted series; if `paired`, x is y and only those with i <= j count. */
struct sums {
    const series *x, *y;
    bool paired;
};

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static uint64_t sum_count(struct sums sums)
{
    uint64_t n = sums.x->count;
    return sums.paired ? n * (n + 1) / 2 : n * sums.y->count;
}

static uint64_t sums_up_to(struct sums sums, double limit)
{
    uint64_t count = 0;
    size_t end = sums.y->count;
    for (size_t i = 0; i < sums.x->count; i++) {
        while (end > 0 && sums.x->at[i] + sums.y->at[end - 1] > limit)
            end--;
        size_t start = sums.paired ? i : 0;
        count += end > start ? end - start : 0;
    }
    return count;
}

/* The sum with `rank` others before it. Bisection finds it without listing the sums, of which ten
 * thousand runs have fifty million. */
static double ranked_sum(struct sums sums, uint64_t rank)
{
    double below = sums.x->at[0] + sums.y->at[0] - 1;
    double above = sums.x->at[sums.x->count - 1] + sums.y->at[sums.y->count - 1];
    for (int step = 0; step < 72; step++) {
        double middle = (below + above) / 2;
        if (sums_up_to(sums, middle) > rank)
            above = middle;
        else
            below = middle;
    }
    return above;
}

/* Fills in the chance that exactly k of the sums are negative when there is no true difference. */
static void exact_chances(struct sums sums, double chances[EXACT_SUMS + 1])
{
    size_t total = sum_count(sums), m = sums.x->count, n = sums.y->count;
    chances[0] = 1;
    for (size_t i = 1; i <= m; i++) {
        if (sums.paired) { /* Multiplies by (1 + q^i) / 2. */
            for (size_t k = total + 1; k-- > 0;)
                chances[k] = (chances[k] + (k >= i ? chances[k - i] : 0)) / 2;
            continue;
        }
        /* Multiplies by (1 - q^(n+i)) / (1 - q^i), towards the Gaussian binomial coefficient. */
        for (size_t k = total + 1; k-- > 0;)
            chances[k] = (chances[k] - (k >= n + i ? chances[k - n - i] : 0)) * i / (n + i);
        for (size_t k = i; k <= total; k++)
            chances[k] += chances[k - i];
    }
}

static double normal_quantile(double two_sided_risk)
{
    double below = 0, above = 40;
    while (above - below > 1e-6) {
        double middle = (below + above) / 2;
        if (erfc(middle / M_SQRT2) > two_sided_risk)
            below = middle;
        else
            above = middle;
    }
    return above;
}

/* How many sums to leave out at each end for that risk; negative if even none is too many. */
static int64_t sums_to_trim(struct sums sums, double risk)
{
    double total = sum_count(sums), m = sums.x->count, n = sums.y->count;
    if (total > EXACT_SUMS) {
        double variance = sums.paired ? total * (2 * n + 1) / 12 : total * (m + n + 1) / 12;
        return (int64_t)floor(total / 2 - normal_quantile(risk) * sqrt(variance) - 0.5);
    }
    double chances[EXACT_SUMS + 1] = {0}, tail = 0;
    exact_chances(sums, chances);
    int64_t trim = 0;
    while ((tail += chances[trim]) <= risk / 2)
        trim++;
    return trim - 1;
}

/* With so few runs that the planned risk is out of reach, the whole range may still be allowed. */
static struct ratio estimate(struct sums sums, double planned_risk, double allowed_risk)
{
    uint64_t total = sum_count(sums);
    if (total == 0)
        return (struct ratio){0};
    struct ratio ratio = {
        .value = exp((ranked_sum(sums, (total - 1) / 2) + ranked_sum(sums, total / 2)) / 2)};
    int64_t trim = sums_to_trim(sums, planned_risk);
    if (trim < 0 && sums_to_trim(sums, allowed_risk) >= 0)
        trim = 0;
    if (trim >= 0) {
        ratio.low = exp(ranked_sum(sums, trim));
        ratio.high = exp(ranked_sum(sums, total - 1 - trim));
    }
    return ratio;
}

static size_t pair_count(const series *old, const series *new)
{
    return old->count < new->count ? old->count : new->count;
}

static struct ratio estimate_paired(const series *old, const series *new, double planned_risk,
                                    double allowed_risk)
{
    series halves = {0};
    for (size_t i = 0; i < pair_count(old, new); i++)
        vec_push(&halves, log(old->at[i] / new->at[i]) / 2);
    vec_sort(&halves, compare_doubles);
    struct ratio ratio =
        estimate((struct sums){&halves, &halves, true}, planned_risk, allowed_risk);
    vec_free(&halves);
    return ratio;
}

struct ratio ratio_paired(const series *old, const series *new)
{
    return estimate_paired(old, new, PLANNED_RISK, ALLOWED_RISK);
}

/* Each look gets a share of the risk, and the shares from the first look on add up to 1. */
struct ratio ratio_running(const series *old, const series *new)
{
    enum { FIRST_LOOK = 10 };
    double n = pair_count(old, new);
    double risk = n < FIRST_LOOK ? 0 : ALLOWED_RISK * FIRST_LOOK / (n * (n + 1));
    return estimate_paired(old, new, risk, risk);
}

static series sorted_logarithms(const series *values, double sign)
{
    series logarithms = {0};
    for (size_t i = 0; i < values->count; i++)
        vec_push(&logarithms, sign * log(values->at[i]));
    vec_sort(&logarithms, compare_doubles);
    return logarithms;
}

/* The integral of cos(x)^power from 0 to `angle`. */
static double cosine_integral(size_t power, double angle)
{
    double cosine = cos(angle), sum = power % 2 ? sin(angle) : angle;
    double term = sin(angle) * (power % 2 ? cosine * cosine : cosine);
    for (size_t k = 2 + power % 2; k <= power; k += 2) {
        sum = (term + (k - 1) * sum) / k;
        term *= cosine * cosine;
    }
    return sum;
}

/* Student's interval around a mean logarithm, for samples too small to rank. With t written as
 * sqrt(freedom) tan(x), the density of x is proportional to cos(x)^(freedom - 1). */
static struct ratio student_interval(double mean, double error, size_t freedom)
{
    double below = 0, above = M_PI_2;
    double wanted = (1 - ALLOWED_RISK) * cosine_integral(freedom - 1, M_PI_2);
    while (above - below > 1e-9) {
        double middle = (below + above) / 2;
        if (cosine_integral(freedom - 1, middle) < wanted)
            below = middle;
        else
            above = middle;
    }
    double margin = fmin(sqrt(freedom) * tan(above) * error, WIDEST_MARGIN);
    return (struct ratio){exp(mean), exp(mean - margin), exp(mean + margin)};
}

static double standard_error(const series *values)
{
    return series_deviation(values) / sqrt(values->count);
}

struct ratio ratio_unpaired(const series *old, const series *new)
{
    series x = sorted_logarithms(old, 1), y = sorted_logarithms(new, -1);
    struct ratio ratio = estimate((struct sums){&x, &y, false}, PLANNED_RISK, ALLOWED_RISK);
    size_t fewer = pair_count(old, new);
    if (!ratio_has_interval(ratio) && fewer >= 2)
        ratio = student_interval(series_mean(&x) + series_mean(&y),
                                 hypot(standard_error(&x), standard_error(&y)), fewer - 1);
    vec_free(&x);
    vec_free(&y);
    return ratio;
}

struct ratio ratio_early(const series *old, const series *new)
{
    enum { ENOUGH_TO_RANK = 8 };
    size_t count = pair_count(old, new);
    if (count < 2 || count >= ENOUGH_TO_RANK)
        return ratio_paired(old, new);
    struct ratio pairs[ENOUGH_TO_RANK];
    for (size_t i = 0; i < count; i++)
        pairs[i] = (struct ratio){.value = old->at[i] / new->at[i]};
    return ratio_across(pairs, count);
}

/* Independent errors add in squares, on each side. */
struct ratio ratio_geometric_mean(const struct ratio *ratios, size_t count)
{
    if (count == 0)
        return (struct ratio){0};
    double sum = 0, down = 0, up = 0;
    bool bounded = true;
    for (size_t i = 0; i < count; i++) {
        sum += log(ratios[i].value);
        bounded &= ratio_has_interval(ratios[i]);
        if (bounded) {
            down = hypot(down, log(ratios[i].value / ratios[i].low));
            up = hypot(up, log(ratios[i].high / ratios[i].value));
        }
    }
    return (struct ratio){exp(sum / count), bounded ? exp((sum - down) / count) : 0,
                          bounded ? exp((sum + up) / count) : 0};
}

struct ratio ratio_product(struct ratio a, struct ratio b)
{
    struct ratio mean = ratio_geometric_mean((struct ratio[]){a, b}, 2);
    return (struct ratio){mean.value * mean.value, mean.low * mean.low, mean.high * mean.high};
}

struct ratio ratio_across(const struct ratio *ratios, size_t count)
{
    if (count < 2)
        return (struct ratio){.value = count ? ratios->value : 0};
    series logarithms = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(&logarithms, log(ratios[i].value));
    struct ratio ratio =
        student_interval(series_mean(&logarithms), standard_error(&logarithms), count - 1);
    vec_free(&logarithms);
    return ratio;
}

bool ratio_has_interval(struct ratio ratio)
{
    return ratio.high > 0;
}

enum verdict ratio_verdict(struct ratio ratio)
{
    if (!ratio_has_interval(ratio))
        return VERDICT_UNCLEAR;
    return ratio.low > 1 ? VERDICT_FASTER : ratio.high < 1 ? VERDICT_SLOWER : VERDICT_UNCLEAR;
}

const char *format_ratio(struct ratio ratio)
{
    int digits = ratio.value < 10 ? 3 : 1;
    if (!ratio_has_interval(ratio))
        return text_format("%.*fx", digits, ratio.value);
    return text_format("%.*fx (%.*f to %.*f)", digits, ratio.value, digits, ratio.low, digits,
                       ratio.high);
}

double series_quantile(const series *values, double fraction)
{
    if (values->count == 0)
        return 0;
    series sorted = {0};
    for (size_t i = 0; i < values->count; i++)
        vec_push(&sorted, values->at[i]);
    vec_sort(&sorted, compare_doubles);
    double position = fraction * (double)(sorted.count - 1);
    double below = sorted.at[(size_t)floor(position)], above = sorted.at[(size_t)ceil(position)];
    vec_free(&sorted);
    return below + (above - below) * (position - floor(position));
}

double series_median(const series *values)
{
    return series_quantile(values, 0.5);
}

double series_mean(const series *values)
{
    double sum = 0;
    for (size_t i = 0; i < values->count; i++)
        sum += values->at[i];
    return values->count ? sum / values->count : 0;
}

double series_deviation(const series *values)
{
    double mean = series_mean(values), squares = 0;
    for (size_t i = 0; i < values->count; i++)
        squares += (values->at[i] - mean) * (values->at[i] - mean);
    return values->count > 1 ? sqrt(squares / (values->count - 1)) : 0;
}
