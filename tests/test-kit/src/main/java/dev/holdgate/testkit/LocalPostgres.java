package dev.holdgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The machine's own PostgreSQL, on loopback and with its data in a new directory. Its settings, fsync too, are the defaults. */
public final class LocalPostgres implements AutoCloseable {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path programs;
    private final Path home;
    private final int port;

    /** Starts a server from the programs in a directory. */
    public LocalPostgres(Path programs) throws IOException {
        this(programs, "initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale");
    }

    private LocalPostgres(Path programs, String setup, String... arguments) throws IOException {
        this.programs = programs;
        this.home = Files.createTempDirectory("holdgate-postgres");
        if (ROOT) {
            // It refuses to run as root.
            Files.setOwner(
                    home,
                    FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            this.port = free.getLocalPort();
        }
        run(setup, arguments);
        start();
    }

    /** Returns where Debian has put the newest version's programs, if anywhere. */
    public static Optional<Path> programs() {
        return Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .map(version -> version.toPath().resolve("bin"))
                .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                .max(Comparator.naturalOrder());
    }

    public int port() {
        return port;
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=test";
    }

    public void start() throws IOException {
        run("pg_ctl", "start", "--wait", "--log=server.log", "--options=-h 127.0.0.1 -k '' -p " + port);
    }

    /** Starts another server that follows this one, and can only be read. */
    public LocalPostgres startStandby() throws IOException {
        return new LocalPostgres(
                programs,
                "pg_basebackup",
                "--no-sync",
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--host=127.0.0.1",
                "--port=" + port,
                "--username=test");
    }

    /** Starts it again, offering TLS with these PEM files. */
    public void useTls(Path certificate, Path key) throws IOException {
        Path data = home.resolve("data");
        for (Path file : List.of(
                Files.copy(certificate, data.resolve("server.crt")), Files.copy(key, data.resolve("server.key")))) {
            Files.setOwner(file, Files.getOwner(home));
        }
        Files.writeString(data.resolve("postgresql.auto.conf"), "ssl = on\n");
        run("pg_ctl", "stop", "--wait", "--mode=fast");
        start();
    }

    /** Stops it as a crash would. */
    public void stop() throws IOException {
        run("pg_ctl", "stop", "--wait", "--mode=immediate");
    }

    private void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(ROOT ? List.of("/usr/sbin/runuser", "-u", "postgres", "--") : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), "--pgdata=" + home.resolve("data")));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(program + " failed: " + output);
        }
    }

    @Override
    public void close() throws IOException {
        stop();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
