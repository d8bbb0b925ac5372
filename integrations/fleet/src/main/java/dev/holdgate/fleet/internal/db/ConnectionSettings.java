package dev.holdgate.fleet.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.data.Canonical;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.postgresql.Driver;

/** A fleet's URL, with safe values for the driver's properties that it leaves out. */
final class ConnectionSettings {

    /** The URL without its properties. The driver quotes a URL that it cannot read, so it is given those apart. */
    private final String address;

    private final Properties properties = new Properties();
    private final boolean verifiesByDefault;

    ConnectionSettings(String url) {
        properties.putAll(Map.of(
                "connectTimeout",
                "2",
                "socketTimeout",
                "5",
                "ApplicationName",
                "holdgate",
                "targetServerType",
                "primary"));
        String[] parts = url.split("\\?", 2);
        this.address = parts[0];
        for (String property : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
            String[] pair = property.split("=", 2);
            properties.put(pair[0], URLDecoder.decode(pair.length == 1 ? "" : pair[1], UTF_8));
        }
        this.verifiesByDefault = !properties.containsKey("sslmode") && !isLocal();
        if (verifiesByDefault) {
            properties.put("sslmode", "verify-full");
            if (Stream.of("sslrootcert", "sslcert", "sslkey", "sslfactory").noneMatch(properties::containsKey)
                    && !Files.exists(Path.of(System.getProperty("user.home"), ".postgresql", "root.crt"))) {
                properties.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
            }
        }
    }

    private boolean isLocal() {
        Properties parsed = Driver.parseURL(address, properties);
        return parsed != null
                && Stream.of(parsed.getProperty("PGHOST", "").split(",", -1)).allMatch(Canonical::isLoopback);
    }

    Connection connect() throws SQLException {
        Connection connection;
        try {
            connection = new Driver().connect(address, properties);
        } catch (SQLException e) {
            if (verifiesByDefault && String.valueOf(e.getMessage()).matches("(?s).*(SSL|hostname).*")) {
                throw new SQLException(
                        e.getMessage()
                                + " A server on another machine must have a certificate for its name: give its CA's"
                                + " file as sslrootcert in the URL, or choose another sslmode there.",
                        e.getSQLState(),
                        e);
            }
            throw e;
        }
        if (connection == null) {
            throw new SQLException("the fleet's URL is malformed");
        }
        return connection;
    }
}
