package dev.holdgate.djl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ModelException;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.repository.zoo.Criteria;
import ai.djl.repository.zoo.ZooModel;
import ai.djl.translate.Translator;
import ai.djl.translate.TranslatorContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A language model from Hugging Face, as a DJL user would load it. {@code -Dholdgate.model} names another. */
record LanguageModel(ZooModel<String, float[]> model, HuggingFaceTokenizer tokenizer) implements AutoCloseable {
    private static final String NAME = System.getProperty("holdgate.model", "distilbert/distilgpt2");
    private static final Path EXPORT =
            Path.of(System.getProperty("holdgate.root"), "integrations/djl/src/test/python/export_model.py");

    static LanguageModel load() throws IOException, InterruptedException, ModelException {
        Path directory = exported();
        HuggingFaceTokenizer tokenizer = HuggingFaceTokenizer.newInstance(directory.resolve("tokenizer.json"));
        return new LanguageModel(
                Criteria.builder()
                        .setTypes(String.class, float[].class)
                        .optEngine("PyTorch")
                        .optModelPath(directory)
                        .optTranslator(new NextToken(tokenizer))
                        .build()
                        .loadModel(),
                tokenizer);
    }

    /** Exports the model, unless this version of the script has done so before. */
    private static Path exported() throws IOException, InterruptedException {
        String version = Integer.toHexString(Files.readString(EXPORT).hashCode());
        Path directory = Python.CACHE.resolve("models", NAME.replace('/', '-') + "-torchscript-" + version);
        if (!Files.isDirectory(directory)) {
            ProcessBuilder command = new ProcessBuilder(
                            Python.interpreter().toString(), EXPORT.toString(), NAME, directory.toString())
                    .redirectErrorStream(true);
            command.environment().put("HF_HUB_DISABLE_TELEMETRY", "1");
            Process export = command.start();
            String output = new String(export.getInputStream().readAllBytes(), UTF_8);
            assertThat(export.waitFor()).as(output).isZero();
        }
        return directory;
    }

    @Override
    public void close() {
        model.close();
        tokenizer.close();
    }

    /** Pads prompts on the left, and copies each one's last logits to the heap. */
    private record NextToken(HuggingFaceTokenizer tokenizer) implements Translator<String, float[]> {
        @Override
        public NDList processInput(TranslatorContext context, String prompt) {
            return getBatchifier().unbatchify(batchProcessInput(context, List.of(prompt)))[0];
        }

        @Override
        public NDList batchProcessInput(TranslatorContext context, List<String> prompts) {
            List<long[]> tokens = prompts.stream()
                    .map(prompt -> tokenizer.encode(prompt).getIds())
                    .toList();
            int longest = tokens.stream().mapToInt(ids -> ids.length).max().orElseThrow();
            long[][] ids = new long[tokens.size()][longest];
            long[][] mask = new long[tokens.size()][longest];
            for (int row = 0; row < ids.length; row++) {
                int padding = longest - tokens.get(row).length;
                System.arraycopy(tokens.get(row), 0, ids[row], padding, longest - padding);
                Arrays.fill(mask[row], padding, longest, 1);
            }
            NDManager manager = context.getNDManager();
            return new NDList(manager.create(ids), manager.create(mask));
        }

        @Override
        public float[] processOutput(TranslatorContext context, NDList outputs) {
            return outputs.getFirst().get(-1).toFloatArray();
        }
    }
}
