package dev.holdgate.cli.sandbox;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The parts of the host that every model server sees. They are named one by one, because a server that root starts can read
 * root's files, and {@code /etc}, {@code /opt} and {@code /usr/src} hold secrets.
 */
final class SystemFiles {
    private static final String SOFTWARE = "bin,sbin,lib,lib32,lib64,libexec,include,share";

    private SystemFiles() {}

    static List<Path> readable() throws IOException {
        List<Path> paths = new ArrayList<>();
        paths.addAll(matching("/", "{bin,sbin,lib,lib32,lib64}"));
        paths.addAll(matching("/usr", "{" + SOFTWARE + "}"));
        paths.addAll(matching("/usr/local", "{" + SOFTWARE + ",cuda,cuda-*,nvidia}"));
        paths.addAll(matching(
                "/etc",
                "{alternatives,group,hosts,ld.so.*,localtime,mime.types,nsswitch.conf,os-release,passwd,protocols,"
                        + "python3*,services}"));
        paths.addAll(matching("/etc/ssl", "{certs,openssl.cnf}"));
        return paths;
    }

    /** These stay hidden even under a path that the user names. */
    static List<Path> secrets() throws IOException {
        List<Path> paths = new ArrayList<>(matching("/etc", "{shadow*,gshadow*,ssh,krb5.keytab}"));
        paths.addAll(matching("/etc/ssl", "private"));
        paths.addAll(matching("/etc/pki/tls", "private"));
        return paths;
    }

    /** Debian keeps a JDK's settings apart from the rest of it. */
    static List<Path> java() throws IOException {
        List<Path> paths = new ArrayList<>(matching("/etc", "{java,java-*}"));
        paths.add(Path.of(System.getProperty("java.home")));
        return paths;
    }

    static List<Path> matching(String directory, String glob) throws IOException {
        List<Path> paths = new ArrayList<>();
        if (Files.isDirectory(Path.of(directory))) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(Path.of(directory), glob)) {
                entries.forEach(paths::add);
            }
        }
        paths.removeIf(path -> !Files.exists(path));
        return paths;
    }
}
