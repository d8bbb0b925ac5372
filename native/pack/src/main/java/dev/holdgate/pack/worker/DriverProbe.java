package dev.holdgate.pack.worker;

import dev.holdgate.cuda.CudaDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints the driver's library and then GPU 0, or else why there is none. */
public final class DriverProbe {
    private DriverProbe() {}

    public static void main(String[] arguments) throws IOException {
        try {
            CudaDriver driver = CudaDriver.probe();
            System.out.println(Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(mapping -> mapping.contains("/libcuda.so"))
                    .map(mapping -> mapping.substring(mapping.indexOf('/')))
                    .findFirst()
                    .orElse("libcuda.so.1"));
            System.out.println(driver.deviceNames().getFirst() + ", CUDA " + driver.version());
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
            System.exit(1);
        }
    }
}
