// Every kernel that the double can launch.
KERNEL(measure_small)
KERNEL(measure_large)
KERNEL(merge_nodes)
KERNEL(measure_rows)
KERNEL(merge_rows)
KERNEL(reduce)
KERNEL(chacha20_poly1305)
KERNEL(wipe)
