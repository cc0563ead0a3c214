/* A library that exports nothing: enough of a driver for a module to load. */
