package dev.holdgate.ped.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** The socket {@code STATE/control/socket}. Its directory keeps other users out from before it exists. */
final class SocketFile {
    private static final Set<PosixFilePermission> OWNER_ONLY = Set.copyOf(PosixFilePermissions.fromString("rwx------"));
    private static final String NAME = "socket";
    private static final int MAX_ADDRESS_BYTES = 100;

    private final Path directory;

    SocketFile(Path state) {
        this.directory = state.toAbsolutePath().resolve("control");
    }

    /** The caller owns the state directory, so a socket that is already there is a dead process's. */
    ServerSocketChannel listen(int backlog) throws IOException {
        Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        delete();
        try {
            Files.setPosixFilePermissions(directory, OWNER_ONLY);
        } catch (FileSystemException _) {
            // The last owner was another user of the same group.
            Files.delete(directory);
            Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        }
        ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            withAddress(address -> channel.bind(address, backlog));
            Files.setPosixFilePermissions(directory.resolve(NAME), PosixFilePermissions.fromString("rw-------"));
            return channel;
        } catch (IOException e) {
            channel.close();
            throw new IOException("cannot listen for revocations in " + directory + ": " + e.getMessage(), e);
        }
    }

    /** Never waits, even for an owner that has stopped accepting. */
    SocketChannel connect() throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            channel.configureBlocking(false);
            withAddress(channel::connect);
            channel.configureBlocking(true);
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    void delete() throws IOException {
        Files.deleteIfExists(directory.resolve(NAME));
    }

    /** A path too long for a socket address is reached through a link that lasts for the call. */
    private void withAddress(Use use) throws IOException {
        Path socket = directory.resolve(NAME);
        if (socket.toString().getBytes(UTF_8).length <= MAX_ADDRESS_BYTES) {
            use.of(UnixDomainSocketAddress.of(socket));
            return;
        }
        Path scratch = Files.createTempDirectory("holdgate");
        Path link = scratch.resolve("to");
        try {
            Files.createSymbolicLink(link, directory);
            use.of(UnixDomainSocketAddress.of(link.resolve(NAME)));
        } finally {
            Files.deleteIfExists(link);
            Files.delete(scratch);
        }
    }

    private interface Use {
        void of(UnixDomainSocketAddress address) throws IOException;
    }
}
