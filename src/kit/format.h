/* What `temper export` and the program inside a kit agree on. A kit is read only by the sources
 * that it holds itself, so it needs no version. */
#pragma once

/* The launcher's stage, with a line for each field (see toolchain/files/fields.h). */
#define KIT_STAGE "stage.txt"
/* The files that the stage names. */
#define KIT_DATA "data"
/* Some sources, relative to the project's folder, by which a build finds that folder. */
#define KIT_LANDMARKS "landmarks.txt"
/* Follows the name of a profile, which is kept as text: the project's folder may be in it. */
#define KIT_TEXT_PROFILE ".text"

/* These stand for paths of the machine that builds. */
#define KIT_ROOT "/temper-root"   /* the project's folder, as in a recipe */
#define KIT_STATE "/temper-state" /* the launcher's links, with a copy of KIT_DATA */
#define KIT_HOME "/temper-home"   /* the folder of path_resource() */
#define KIT_TOOL "/temper-tool/"  /* before the name of a program, at the end of a field */
