package dev.holdgate.cli.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Bubblewrap's options for {@code /proc}, {@code /sys} and {@code /dev}. */
final class KernelView {
    private KernelView() {}

    static List<String> options(boolean root, boolean nvidia) throws IOException {
        List<String> options = new ArrayList<>(List.of("--proc", "/proc"));
        // The first process is bubblewrap's. Writing to its memory could keep the sandbox alive after Holdgate.
        Collections.addAll(options, "--tmpfs", "/proc/1", "--remount-ro", "/proc/1");
        if (root) {
            coverProc(options);
        }
        List<String> hardware = nvidia
                ? List.of("/sys/devices", "/sys/bus", "/sys/class", "/sys/module")
                : List.of("/sys/devices/system/cpu", "/sys/devices/system/node");
        hardware.forEach(path -> Collections.addAll(options, "--ro-bind-try", path, path));
        Collections.addAll(options, "--dev", "/dev", "--tmpfs", "/dev/shm");
        if (nvidia) {
            nvidiaDevices().forEach(path -> Collections.addAll(options, "--dev-bind", "" + path, "" + path));
        }
        Collections.addAll(options, "--remount-ro", "/dev");
        return options;
    }

    /** Root owns the files that all of the host shares, so it needs no capability to write to them or change their modes. */
    private static void coverProc(List<String> options) throws IOException {
        for (Path entry : SystemFiles.matching("/proc", "[!0-9]*")) {
            if (!Files.isSymbolicLink(entry)) {
                boolean open = Files.getPosixFilePermissions(entry).contains(PosixFilePermission.OTHERS_READ);
                String source = open || Files.isDirectory(entry) ? entry.toString() : "/dev/null";
                Collections.addAll(options, "--ro-bind", source, entry.toString());
            }
        }
    }

    private static List<Path> nvidiaDevices() throws IOException {
        if (!Files.exists(Path.of("/dev/nvidiactl")) || !Files.exists(Path.of("/dev/nvidia-uvm"))) {
            throw new IOException("the NVIDIA devices /dev/nvidiactl and /dev/nvidia-uvm are not both there. Load the"
                    + " driver, and make them with: nvidia-modprobe -u -c 0");
        }
        return SystemFiles.matching("/dev", "nvidia{ctl,-uvm,-uvm-tools,-caps,[0-9]*}");
    }
}
