// The JVM's floor: a native method that does nothing.

void Java_dev_ferrule_bench_rows_Floor_empty(void) {}
