package dev.holdgate.ped.internal.policy.yaml;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Reads the one YAML document of a file. */
public final class Document {
    static final int MAX_BYTES = 4 << 20;
    private static final int NO_BREAK_SPACE = 0xA0;

    private final Problems problems;

    private Document(Path file) {
        this.problems = new Problems(file);
    }

    /**
     * Returns what the reader makes of the document. A reader carries on past a problem with whatever it has; such a
     * result is never returned.
     *
     * @throws dev.holdgate.ped.PolicyException with every problem, if there was any
     */
    public static <T> T read(Path file, Reader<T> reader) {
        return read(file, textOf(file), reader);
    }

    /** Does the same with a text that has been read already. The file's name appears in problems. */
    public static <T> T read(Path file, String text, Reader<T> reader) {
        Document document = new Document(file);
        Problems problems = document.problems;
        Optional<T> result = new Item(document.compose(text), "the file", problems).read(reader);
        return result.filter(_ -> problems.isEmpty()).orElseThrow(problems::exception);
    }

    /** Throws {@link dev.holdgate.ped.PolicyException} if the file cannot be read. */
    public static String textOf(Path file) {
        Problems problems = new Problems(file);
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw problems.fatal("the file is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
            }
            return new YamlUnicodeReader(new ByteArrayInputStream(bytes)).readAllAsString();
        } catch (NoSuchFileException e) {
            throw problems.fatal("there is no such file");
        } catch (AccessDeniedException e) {
            throw problems.fatal("permission to read the file was denied");
        } catch (CharacterCodingException e) {
            throw problems.fatal("the file is not valid UTF-8; save it in that encoding");
        } catch (IOException e) {
            throw problems.fatal("the file cannot be read: " + e.getMessage());
        }
    }

    private Node compose(String text) {
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new CoreSchema())
                // With a smaller buffer, the time to scan one long token grows with its square.
                .setBufferSize(text.length() + 1)
                .setAllowNonScalarKeys(true) // Mapping refuses them, and can say where.
                .setCodePointLimit(MAX_BYTES)
                .setMaxAliasesForCollections(GuardedParser.MAX_VALUES)
                .build();
        StreamReader stream = new StreamReader(settings, text);
        try {
            return onlyDocument(composer(settings, new GuardedParser(new ParserImpl(settings, stream), problems)));
        } catch (MarkedYamlEngineException e) {
            throw problems.fatal(e.getProblemMark(), "this is not valid YAML: " + explain(e, text));
        } catch (ReaderException e) {
            String before = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
            throw problems.fatal(
                    (int) before.chars().filter(c -> c == '\n').count() + 1,
                    before.codePointCount(before.lastIndexOf('\n') + 1, before.length()) + 1,
                    "YAML does not allow the character U+%04X".formatted(e.getCodePoint()));
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw problems.fatal(stream.getMark(), "this is not valid YAML: " + e.getMessage());
        }
    }

    private static String explain(MarkedYamlEngineException failure, String text) {
        if (failure.getProblemMark()
                .filter(mark -> isFence(text, mark.getLine()))
                .isPresent()) {
            return "this line is a Markdown code fence; remove it";
        }
        String context = failure.getContextMark()
                .filter(_ ->
                        failure.getContext() != null && !failure.getContext().isEmpty())
                .map(mark -> " (" + failure.getContext() + " from line " + (mark.getLine() + 1) + ")")
                .orElse("");
        int space = text.indexOf(NO_BREAK_SPACE);
        String unseen = space < 0
                ? ""
                : "; line " + text.substring(0, space + 1).lines().count()
                        + " has a no-break space (U+00A0), which is not a space to YAML";
        return failure.getProblem() + context + unseen;
    }

    private static boolean isFence(String text, int line) {
        return text.lines().skip(line).limit(1).anyMatch(written -> written.startsWith("```"));
    }

    /** The library would blame a bad merge on whatever follows the mapping. */
    private Composer composer(LoadSettings settings, GuardedParser events) {
        return new Composer(settings, events) {
            @Override
            protected MappingNode asMappingNode(Node node) {
                if (node instanceof MappingNode mapping) {
                    return mapping;
                }
                throw problems.fatal(node.getStartMark(), "'<<' merges mappings, and this is not one");
            }
        };
    }

    /** A stray marker makes an empty document, which says nothing and so is passed over. */
    private Node onlyDocument(Composer composer) {
        Node only = null;
        while (composer.hasNext()) {
            Node document = composer.next();
            if (!document.getTag().equals(Tag.NULL)) {
                if (only != null) {
                    throw problems.fatal(
                            document.getStartMark(), "a second document starts here; the file may hold only one");
                }
                only = document;
            }
        }
        if (only == null) {
            throw problems.fatal(1, 1, "the file is empty; it starts with 'version: 1'");
        }
        return only;
    }
}
