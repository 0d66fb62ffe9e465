#ifndef KERMES_VERSION_H
#define KERMES_VERSION_H

/** @file
 * The version of Kermes, for C and C++. The build reads it from here. */

#define KERMES_VERSION_MAJOR 0
#define KERMES_VERSION_MINOR 2
#define KERMES_VERSION_PATCH 0

/** As Kokkos counts: 1.2.3 is 10203. */
#define KERMES_VERSION (KERMES_VERSION_MAJOR * 10000 + KERMES_VERSION_MINOR * 100 + KERMES_VERSION_PATCH)

#endif
