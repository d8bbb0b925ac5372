package dev.holdgate.example.chat.hub;

import java.io.IOException;
import java.net.Authenticator;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Honours {@code https_proxy}, {@code http_proxy} and {@code no_proxy}, in either case, which Java itself does not. */
final class Proxies extends ProxySelector {
    private final Map<String, String> environment;

    private Proxies(Map<String, String> environment) {
        this.environment = environment;
    }

    static HttpClient client(Map<String, String> environment) {
        Proxies proxies = new Proxies(environment);
        HttpClient.Builder client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NORMAL)
                .connectTimeout(Duration.ofSeconds(30))
                .proxy(proxies);
        if (proxies.login("https").or(() -> proxies.login("http")).isPresent()) {
            client.authenticator(new Authenticator() {
                @Override
                protected @Nullable PasswordAuthentication getPasswordAuthentication() {
                    return getRequestorType() == RequestorType.PROXY
                            ? proxies.login(getRequestingURL().getProtocol()).orElse(null)
                            : null;
                }
            });
        }
        return client.build();
    }

    @Override
    public List<Proxy> select(URI uri) {
        boolean exempt = Pattern.compile("[,\\s]+")
                .splitAsStream(variable("no_proxy").orElse(""))
                .map(host -> host.replaceFirst("^\\*?\\.", ""))
                .anyMatch(host -> host.equals("*") || ("." + uri.getHost()).endsWith("." + host));
        return exempt
                ? List.of(Proxy.NO_PROXY)
                : proxy(uri.getScheme())
                        .map(proxy ->
                                new InetSocketAddress(proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort()))
                        .map(address -> List.of(new Proxy(Proxy.Type.HTTP, address)))
                        .orElseGet(() -> ProxySelector.getDefault().select(uri));
    }

    @Override
    public void connectFailed(URI uri, SocketAddress address, IOException failure) {}

    private Optional<PasswordAuthentication> login(String scheme) {
        return proxy(scheme)
                .map(URI::getUserInfo)
                .map(login -> login.split(":", 2))
                .map(parts -> new PasswordAuthentication(parts[0], (parts.length > 1 ? parts[1] : "").toCharArray()));
    }

    private Optional<URI> proxy(String scheme) {
        return variable(scheme + "_proxy").map(url -> {
            try {
                return new URI(url.contains("://") ? url : "http://" + url).parseServerAuthority();
            } catch (URISyntaxException _) {
                // Its message would show the password.
                throw new IllegalArgumentException(scheme + "_proxy is not a URL such as http://host:3128");
            }
        });
    }

    private Optional<String> variable(String name) {
        return Stream.of(name, name.toUpperCase(Locale.ROOT))
                .map(each -> environment.getOrDefault(each, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
