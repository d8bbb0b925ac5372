package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.io.ManagedSelector;
import org.eclipse.jetty.io.SocketChannelEndPoint;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Jetty, set up for long answers and untrusted clients. */
final class Listener {

    /** For accepting and selecting, and for requests that are refused or need no model. */
    private static final int SPARE_THREADS = 32;

    /** The kernel would otherwise take megabytes of an answer before a client that has stopped reading is noticed. */
    private static final int SEND_BUFFER_BYTES = 64 << 10;

    /** How long clients have to take the error that ends their answers. */
    private static final Duration TIME_TO_TELL = Duration.ofSeconds(2);

    private final Server jetty;
    private final ServerConnector connector;
    private final GracefulHandler inFlight;
    private final Routes routes;
    private final Duration grace;

    /** @param asksForCertificates whether a client may present one, which must then be trusted */
    record Tls(SSLContext context, boolean asksForCertificates) {}

    Listener(InetSocketAddress address, @Nullable Tls tls, Routes routes, Limits limits) throws IOException {
        this.routes = routes;
        grace = limits.grace();
        QueuedThreadPool threads = new QueuedThreadPool(
                SPARE_THREADS + (routes.usesVirtualThreads() ? 0 : limits.maxRequests() + limits.reserve()));
        threads.setName("holdgate-openai");
        jetty = new Server(threads);
        connector = connector(jetty, tls, limits);
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        inFlight = new GracefulHandler(routes);
        jetty.addConnector(connector);
        jetty.addBean(new NetworkConnectionLimit(limits.maxConnections(), jetty));
        jetty.setHandler(inFlight);
        jetty.setErrorHandler(Listener::sendError);
        try {
            connector.open();
        } catch (IOException e) {
            String why = requireNonNullElse(e.getCause(), e).getMessage();
            throw new IOException(
                    "cannot listen on port " + address.getPort() + " of " + connector.getHost() + ": " + why, e);
        }
        try {
            LifeCycle.start(jetty);
        } catch (RuntimeException failure) {
            connector.close();
            throw failure;
        }
    }

    private static ServerConnector connector(Server jetty, @Nullable Tls tls, Limits limits) {
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        // By default Jetty would reuse an earlier Authorization header of the connection that differs only in case.
        http.setHeaderCacheSize(0);
        // A model's name may have a slash, which clients escape.
        http.setUriCompliance(UriCompliance.DEFAULT.with("models", UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR));
        ServerConnector connector = new ServerConnector(jetty, protocols(http, tls)) {
            @Override
            protected SocketChannelEndPoint newEndPoint(
                    SocketChannel channel, ManagedSelector selector, SelectionKey key) {
                ClientSocket socket = new ClientSocket(channel, selector, key, getScheduler(), limits.clientTimeout());
                socket.setIdleTimeout(getIdleTimeout());
                return socket;
            }
        };
        connector.setIdleTimeout(limits.clientTimeout().toMillis());
        connector.setAcceptQueueSize(limits.maxConnections());
        connector.setAcceptedSendBufferSize(SEND_BUFFER_BYTES);
        return connector;
    }

    private static ConnectionFactory[] protocols(HttpConfiguration http, @Nullable Tls tls) {
        HttpConnectionFactory plain = new HttpConnectionFactory(http);
        if (tls == null) {
            return new ConnectionFactory[] {plain};
        }
        // Clients check the certificate's names. There is one site here, so the server has no need to.
        http.addCustomizer(new SecureRequestCustomizer(false));
        SslContextFactory.Server factory = new SslContextFactory.Server();
        factory.setSslContext(tls.context());
        factory.setWantClientAuth(tls.asksForCertificates());
        return new ConnectionFactory[] {new SslConnectionFactory(factory, plain.getProtocol()), plain};
    }

    /** Answers what Jetty itself refuses. Its own page would quote the request. */
    private static boolean sendError(Request request, Response response, Callback callback) {
        int status = response.getStatus();
        ApiException error = new ApiException(
                status,
                null,
                status == HttpStatus.SERVICE_UNAVAILABLE_503
                        ? "The server is stopping."
                        : HttpStatus.getMessage(status) + ".");
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, Exchange.JSON);
        response.write(true, UTF_8.encode(error.body().toString()), callback);
        return true;
    }

    int port() {
        return connector.getLocalPort();
    }

    /** Jetty's own graceful stop would also wait for connections that are merely idle. */
    synchronized void stop() {
        if (jetty.isRunning()) {
            CompletableFuture<Void> idle = inFlight.shutdown();
            await(idle, grace);
            routes.shutDown();
            await(idle, TIME_TO_TELL);
            LifeCycle.stop(jetty);
        }
    }

    private static void await(CompletableFuture<Void> idle, Duration most) {
        idle.copy()
                .completeOnTimeout(null, most.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
