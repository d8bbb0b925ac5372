package dev.holdgate.assurance.fuzz;

import static dev.holdgate.assurance.fuzz.Format.require;
import static dev.holdgate.assurance.fuzz.Format.texts;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Refusal;
import dev.holdgate.Vocabulary;
import dev.holdgate.cli.serve.ApiKeys;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.StorageSettings;
import dev.holdgate.ped.internal.rename.RuleRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** Files that are read whole. */
enum SmallFiles implements Format {
    /** A {@code tokenizer.json}, then a form feed and its {@code config.json}. */
    TOKENIZER,
    LOG_SETTINGS,
    API_KEY,
    /** The body of the record of rules, which is given its checksum here. */
    RULES;

    private static final Path STATE = Path.of("state");
    private static final String KEY_ID = "0123456789abcdef";

    @Override
    public boolean read(byte[] input) throws Exception {
        return switch (this) {
            case TOKENIZER -> tokenizer(new String(input, UTF_8).split("\f", 2));
            case LOG_SETTINGS -> settings(input);
            case API_KEY -> apiKey(input);
            case RULES -> rules(input);
        };
    }

    /** Every token that another JSON parser sees in the file must be in the vocabulary. */
    private static boolean tokenizer(String[] parts) throws IOException {
        Path file = Files.writeString(Path.of("tokenizer.json"), parts[0]);
        Files.writeString(Path.of("config.json"), parts.length > 1 ? parts[1] : "{}");
        Vocabulary vocabulary;
        Object tokens;
        try {
            vocabulary = Vocabulary.load(file);
            tokens = Json.at(Json.parse(parts[0]).value(), "model", "vocab");
        } catch (IOException | Refusal _) {
            return false;
        }
        require(
                tokens instanceof Map<?, ?> ids
                        ? ids.values().stream().allMatch(id -> id instanceof Long number && number < vocabulary.size())
                        : tokens instanceof List<?> scored && scored.size() <= vocabulary.size());
        return true;
    }

    private static boolean settings(byte[] input) throws IOException {
        LogFiles files = new LogFiles(
                new MemoryDisk().with(STATE.resolve(StorageSettings.FILE), input), STATE, List.of(Path.of("moved")));
        StorageSettings settings;
        try {
            settings = StorageSettings.read(files);
        } catch (IOException _) {
            return false;
        }
        require(files.segments().isEmpty());
        settings.write(files);
        require(StorageSettings.read(files).equals(settings));
        return true;
    }

    /** No file may make a key good whose hash it lacks. */
    private static boolean apiKey(byte[] input) throws IOException {
        Files.write(Files.createDirectories(STATE.resolve("clients")).resolve(KEY_ID), input);
        ApiKeys keys = new ApiKeys(STATE);
        ApiKeys.Entry entry;
        try {
            entry = keys.list().getFirst();
        } catch (IOException _) {
            return false;
        }
        require(keys.find(key()).isPresent() == entry.sha256().equals(hashOfKey()));
        return true;
    }

    private static String key() {
        return "hg_" + KEY_ID + "_" + KEY_ID.repeat(4);
    }

    private static String hashOfKey() {
        return HexFormat.of().formatHex(Sha256.newEngine().digest(key().getBytes(UTF_8)));
    }

    private static boolean rules(byte[] body) {
        CRC32C crc = new CRC32C();
        crc.update(body);
        CborWriter file =
                new CborWriter().array(4).text("holdgate rules").integer(1).bytes(body);
        RuleRecord rules;
        try {
            rules = RuleRecord.decode(file.integer(crc.getValue()).toBytes(), "the input");
        } catch (StateException _) {
            return false;
        }
        require(RuleRecord.decode(rules.encode(), "the copy").equals(rules));
        return true;
    }

    @Override
    public List<byte[]> seeds() {
        return switch (this) {
            case TOKENIZER -> texts("""
                    {"model":{"vocab":{"a":0,"Ġb":1,"ĊÃ":2}},"decoder":{"type":"ByteLevel"},\
                    "added_tokens":[{"id":4,"content":"<end>","special":true}]}\f{"eos_token_id":[4,2]}""", """
                    {"model":{"vocab":[["▁é",-1.5],["<0x0A>",0]]},"decoder":{"type":"Sequence","decoders":[\
                    {"type":"Replace","pattern":{"String":"é"},"content":"e"},{"type":"Metaspace","replacement":"▁"},\
                    {"type":"ByteFallback"},{"type":"Fuse"}]}}\f{"eos_token_id":1}""");
            case LOG_SETTINGS -> texts("""
                    # holdgate log settings, version 1
                    first-segment 1
                    archive /a
                    former-archive 7 /b/c d
                    inherited-archive 3 /e
                    retention-days 30
                    """);
            case API_KEY -> texts("""
                    {"version":1,"sha256":"%s","tenant":"acme","labels":{"tier":"free"},"created":"2026-01-01T00:00:00Z"}
                    """.formatted(hashOfKey()));
            case RULES -> {
                CborWriter body = new CborWriter().array(2).array(1);
                body.array(6).text("new").text("old").text("old").text("print");
                body.array(1).array(2).text("to").texts(List.of("app")).integer(0);
                yield List.of(body.array(1)
                        .array(2)
                        .text("tenant")
                        .texts(List.of("a", "b"))
                        .toBytes());
            }
        };
    }
}
