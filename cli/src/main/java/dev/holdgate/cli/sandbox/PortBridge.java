package dev.holdgate.cli.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * A program that runs inside the sandbox, and joins the socket to a server that only speaks TCP. It is trusted no more than
 * the server. Its one class file is copied in, so it must use no other class of ours, and have no nested ones.
 */
final class PortBridge {
    private static final int BACKLOG = 4096;
    private static final int BUFFER_BYTES = 8192;

    private PortBridge() {}

    /** Takes the socket's path and the port. The socket appears only once the server listens. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        InetSocketAddress server =
                new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(arguments[1]));
        while (!listens(server)) {
            Thread.sleep(25);
        }
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(arguments[0]), BACKLOG);
            while (true) {
                SocketChannel client = listener.accept();
                Thread.startVirtualThread(() -> join(client, server));
            }
        }
    }

    private static boolean listens(InetSocketAddress server) {
        try (SocketChannel _ = SocketChannel.open(server)) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static void join(SocketChannel client, InetSocketAddress address) {
        try (client;
                SocketChannel server = SocketChannel.open(address)) {
            server.setOption(StandardSocketOptions.TCP_NODELAY, true);
            Thread requests = Thread.startVirtualThread(() -> copy(client, server));
            copy(server, client);
            requests.join();
        } catch (IOException | InterruptedException e) {
            // Holdgate sees the connection close.
        }
    }

    /** Passes the end on too, which is how the server learns that a request is cancelled. */
    private static void copy(SocketChannel from, SocketChannel to) {
        ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        try {
            while (from.read(buffer.clear()) >= 0) {
                buffer.flip();
                while (buffer.hasRemaining()) {
                    to.write(buffer);
                }
            }
            to.shutdownOutput();
        } catch (IOException e) {
            try (from;
                    to) {
                // Closing both wakes the other direction.
            } catch (IOException closing) {
                // Nothing is left to release.
            }
        }
    }
}
