package dev.holdgate.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.IDN;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The forms of URLs for {@link Canonical}. {@code URI} would refuse hosts that browsers and drivers accept. */
final class Urls {
    private static final Pattern URL = Pattern.compile("(?is)(?<scheme>https?|jdbc(?::[a-z0-9]+){1,3})://"
            + "(?:[^/?#]*@)?(?<host>\\[[^]/]+]|[^:/?#,]+)(?::0*(?<port>[0-9]{1,5})?)?"
            + "(?<path>/[^?#]*)?(?<query>\\?[^#]*)?(?:#.*)?");
    private static final Map<String, String> USUAL_PORTS = Map.of(
            "http", "80", "https", "443", "jdbc:postgresql", "5432", "jdbc:mysql", "3306", "jdbc:mariadb", "3306");

    /** An escape, or a character that needs one. */
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})|[^!-~]");

    private static final Pattern UNRESERVED = Pattern.compile("[A-Za-z0-9._~-]");

    /** No digit is decoded straight after this. Otherwise {@code %%32e} would become a new escape, {@code %2e}. */
    private static final Pattern UNFINISHED_ESCAPE = Pattern.compile("%\\p{XDigit}?\\z");

    private static final Pattern ZERO_GROUPS = Pattern.compile("(?:^|:)0(?::0)+(?::|$)");

    private Urls() {}

    static String url(String text) {
        Matcher url = URL.matcher(text);
        if (!url.matches() || isJdbc(url)) {
            return Canonical.composed(text);
        }
        return origin(url) + path(part(url, "path")) + escaped(part(url, "query"));
    }

    static String origin(String text) {
        Matcher url = URL.matcher(text);
        return url.matches() ? origin(url) : Canonical.composed(text);
    }

    static String address(String text) {
        Matcher url = URL.matcher(text);
        if (!url.matches()) {
            return Canonical.composed(text);
        }
        if (isJdbc(url)) {
            return origin(url) + Canonical.composed(part(url, "path").replaceFirst("(?s);.*", ""));
        }
        String rest = path(part(url, "path")) + escaped(part(url, "query"));
        return origin(url) + (rest.equals("/") ? "" : rest);
    }

    /** Unlike {@code URI.normalize}, this keeps empty segments, which name other resources. */
    static String path(String written) {
        String path = escaped(written.startsWith("/") ? written : "/" + written);
        Deque<String> kept = new ArrayDeque<>();
        for (String segment : path.substring(1).split("/", -1)) {
            if (segment.equals("..")) {
                kept.pollLast();
            } else if (!segment.equals(".")) {
                kept.add(segment);
            }
        }
        if (path.endsWith("/.") || path.endsWith("/..")) {
            kept.add("");
        }
        return "/" + String.join("/", kept);
    }

    private static boolean isJdbc(Matcher url) {
        return url.group("scheme").contains(":");
    }

    private static String part(Matcher url, String name) {
        return url.group(name) == null ? "" : url.group(name);
    }

    private static String origin(Matcher url) {
        String scheme = url.group("scheme").toLowerCase(Locale.ROOT);
        String port = part(url, "port");
        boolean usual = port.isEmpty() || port.equals(USUAL_PORTS.get(scheme));
        return scheme + "://" + host(url.group("host")) + (usual ? "" : ":" + port);
    }

    /** Looks nothing up. */
    private static String host(String written) {
        String host = written.toLowerCase(Locale.ROOT);
        try {
            if (host.startsWith("[")) {
                return literal(InetAddress.ofLiteral(host));
            }
            host = IDN.toASCII(host, IDN.ALLOW_UNASSIGNED).replaceFirst("(?<=[^.])\\.\\z", "");
            return Character.isDigit(host.charAt(0)) ? literal(Inet4Address.ofPosixLiteral(host)) : host;
        } catch (IllegalArgumentException noAddress) {
            return host;
        }
    }

    /** Writes IPv6 as RFC 5952 and browsers do. */
    private static String literal(InetAddress address) {
        String full = address.getHostAddress();
        if (address instanceof Inet4Address) {
            return full;
        }
        return ZERO_GROUPS
                .matcher(full)
                .results()
                .max(Comparator.comparingInt((MatchResult run) ->
                                run.group().replace(":", "").length())
                        .thenComparingInt(run -> -run.start()))
                .map(run -> "[" + full.substring(0, run.start()) + "::" + full.substring(run.end()) + "]")
                .orElse("[" + full + "]");
    }

    static String escaped(String raw) {
        String text = Canonical.composed(raw);
        return ESCAPE.matcher(text).replaceAll(found -> {
            if (found.group(1) == null) {
                return URLEncoder.encode(found.group(), UTF_8).replace("+", "%20");
            }
            String character = Character.toString(HexFormat.fromHexDigits(found.group(1)));
            boolean wouldJoin = HexFormat.isHexDigit(character.charAt(0))
                    && UNFINISHED_ESCAPE
                            .matcher(text)
                            .region(Math.max(0, found.start() - 2), found.start())
                            .find();
            return UNRESERVED.matcher(character).matches() && !wouldJoin
                    ? character
                    : found.group().toUpperCase(Locale.ROOT);
        });
    }
}
