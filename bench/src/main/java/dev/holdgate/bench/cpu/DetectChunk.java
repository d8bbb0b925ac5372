package dev.holdgate.bench.cpu;

import dev.holdgate.StreamCutException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One token of prose through an open stream, with every detector and all of gitleaks' default rules. */
@State(Scope.Thread)
public class DetectChunk {
    public static final Path GITLEAKS = Path.of(
                    System.getProperty("holdgate.vectors", "vectors"), "gitleaks", "gitleaks.toml")
            .toAbsolutePath()
            .normalize();

    private static final String PROSE = """
            Thanks for getting in touch. The order that you placed on 12 March left our warehouse in Lyon yesterday, and it \
            should reach the café in 3–5 working days. The key thing is that someone is there to sign for it, because the \
            courier won’t leave a parcel of that size outside. If nobody is in, they will try again the next morning.

            To change the address, open **Account → Orders** and choose the delivery. You need your password, and the access \
            code that we sent with the receipt. Changes are free until the parcel reaches the local depot; after that they \
            cost €4.50. Most people find that the grinder needs a week or so to settle, so don’t worry if the first few cups \
            taste a little uneven. Start with a medium setting, then adjust it one step at a time.

            If anything is missing or damaged, write to help@example.org and quote number 48211. We answer within a day.
            """;

    /** Cuts it much as a model's tokenizer does: a space and a short word, or part of a long one. */
    @SuppressWarnings("MutablePublicArray") // Only benchmarks read it.
    public static final String[] TOKENS = Pattern.compile("(?s) ?(?:\\p{L}{1,6}|\\d{1,3}|.)")
            .matcher(PROSE)
            .results()
            .map(MatchResult::group)
            .toArray(String[]::new);

    private TokenWriter writer;

    @Setup
    public void open() throws IOException {
        String content = """
                - {detect: [email, phone, us_ssn, card, iban, ip_address, secrets], action: redact}
                - {name: gitleaks, gitleaks: '%s', action: redact}
                """.formatted(GITLEAKS.toString().replace("'", "''"));
        writer = new TokenWriter(content, TOKENS);
    }

    @Benchmark
    public void token() throws StreamCutException {
        writer.write();
    }

    @TearDown
    public void close() throws IOException {
        writer.close();
    }
}
