package dev.holdgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.ped.internal.policy.Policy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Keeps the guides' examples true. */
public final class Guide {
    private Guide() {}

    /**
     * Compiles a page's Java blocks, each as a method's body, and loads its YAML blocks that are whole policies.
     *
     * @param packages those to import besides Holdgate's and the JDK's, with spaces between them
     * @param members what the blocks take for granted, besides an {@code egress}
     */
    public static void compile(String page, String packages, String members, Path scratch) throws IOException {
        StringBuilder source =
                new StringBuilder("import module java.base; import dev.holdgate.*; import dev.holdgate.ped.*;\n");
        Stream.of(packages.split(" "))
                .forEach(name -> source.append("import ").append(name).append(".*;\n"));
        source.append("class Example { Egress egress; ").append(members);
        List<String> blocks = DocExamples.blocks(page, "java");
        for (int i = 0; i < blocks.size(); i++) {
            source.append("\nvoid block")
                    .append(i)
                    .append("() throws Exception {\n")
                    .append(blocks.get(i))
                    .append('}');
        }
        Path file = Files.writeString(scratch.resolve("Example.java"), source.append('}'));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        if (blocks.isEmpty()
                || ToolProvider.getSystemJavaCompiler().run(null, errors, errors, "-proc:none", file.toString()) != 0) {
            throw new AssertionError(page + " has no example that compiles: " + errors.toString(UTF_8));
        }
        for (String policy : DocExamples.blocks(page, "yaml")) {
            if (policy.startsWith("version:")) {
                var _ = Policy.load(Files.writeString(scratch.resolve("guide.yaml"), policy));
            }
        }
    }
}
