package dev.holdgate.cli.sandbox;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Connects to a socket in a directory that the model server can write to. The server could put a symbolic link there, at any
 * moment, to steer the connection to a socket of the host. So the file is opened without following links, and the connection
 * goes to that open file. Java has no way to open a socket's file, hence the downcalls.
 */
final class ServerSocketFile {
    private static final Duration FULL_QUEUE_WAIT = Duration.ofSeconds(10);
    private static final int O_PATH = 0x200000;
    private static final int O_CLOEXEC = 0x80000;
    private static final int O_NOFOLLOW = Architecture.current() == Architecture.AARCH64 ? 0x8000 : 0x20000;
    private static final int S_IFMT = 0xf000;
    private static final int S_IFSOCK = 0xc000;
    private static final MethodHandle OPEN = libc("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
    private static final MethodHandle CLOSE = libc("close", FunctionDescriptor.ofVoid(JAVA_INT));

    private ServerSocketFile() {}

    static SocketChannel connect(Path socket) throws IOException {
        int descriptor = open(socket);
        if (descriptor < 0) {
            throw new ConnectException("the model server is not listening");
        }
        try {
            Path opened = Path.of("/proc/self/fd/" + descriptor);
            if (((int) Files.getAttribute(opened, "unix:mode") & S_IFMT) != S_IFSOCK) {
                throw new ConnectException("the model server has put something else in its socket's place");
            }
            return connectWhenThereIsRoom(UnixDomainSocketAddress.of(opened));
        } finally {
            close(descriptor);
        }
    }

    /** With a full queue, a blocking connect waits for ever on a platform thread, and fails at once on a virtual one. */
    private static SocketChannel connectWhenThereIsRoom(UnixDomainSocketAddress address) throws IOException {
        long deadlineNanos = System.nanoTime() + FULL_QUEUE_WAIT.toNanos();
        for (int pauseMillis = 1; ; pauseMillis = Math.min(2 * pauseMillis, 64)) {
            SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
            try {
                channel.configureBlocking(false);
                channel.connect(address);
                channel.configureBlocking(true);
                channel.finishConnect();
                return channel;
            } catch (IOException e) {
                channel.close();
                // A full queue has no exception of its own, but a refusal does.
                if (e.getClass() != SocketException.class || System.nanoTime() - deadlineNanos > 0) {
                    throw e;
                }
            }
            try {
                Thread.sleep(pauseMillis);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while connecting to the model server");
            }
        }
    }

    private static int open(Path file) {
        try (Arena arena = Arena.ofConfined()) {
            return (int) OPEN.invokeExact(arena.allocateFrom(file.toString()), O_PATH | O_NOFOLLOW | O_CLOEXEC);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("open failed", e);
        }
    }

    private static void close(int descriptor) {
        try {
            CLOSE.invokeExact(descriptor);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("close failed", e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle libc(String name, FunctionDescriptor signature) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
    }
}
