package dev.holdgate.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.Jvm;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

/** Starts applications in JVMs of their own, which lack what the starter can do without. */
class OptionalDependenciesTest {
    /** Neither application has the web stack, OAuth, Actuator, tracing, the fleet or a vector store. */
    private static final String NEITHER =
            "spring-web|spring-security-(?!core|crypto)|servlet|tomcat|netty|brave|micrometer-tracing|fleet"
                    + "|postgresql|vector-store|openai|open-ai|spring-ai-autoconfigure|/spring-boot-(?!autoconfigure|[0-9])";

    @TempDir
    Path directory;

    @EnableAutoConfiguration
    static final class WithSpringAi {
        @Bean
        StubModel model() {
            return new StubModel();
        }

        static void main(String[] arguments) {
            try (ConfigurableApplicationContext context = SpringApplication.run(WithSpringAi.class, arguments)) {
                StubModel model = context.getBean(StubModel.class);
                IO.println(model.call("Hi") + model.stream("Hi").blockFirst());
            }
            for (String property : List.of("--holdgate.tenant-claim=org", "--holdgate.fleet.url=unused")) {
                try {
                    SpringApplication.run(WithSpringAi.class, arguments[0], arguments[1], property);
                } catch (RuntimeException e) {
                    IO.println(NestedExceptionUtils.getMostSpecificCause(e).getMessage());
                }
            }
        }
    }

    @EnableAutoConfiguration
    static final class WithLangChain4j implements ChatModel {
        @Override
        public ChatResponse doChat(ChatRequest request) {
            return ChatResponse.builder()
                    .aiMessage(AiMessage.from(StubModel.RAW))
                    .finishReason(FinishReason.STOP)
                    .build();
        }

        static void main(String[] arguments) {
            System.setProperty("holdgate.tenant-claim", "sub");
            SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("kim", "", "USER"));
            try (ConfigurableApplicationContext context = SpringApplication.run(WithLangChain4j.class, arguments)) {
                IO.println(context.getBean(ChatModel.class).chat("Hi"));
            }
        }
    }

    private Process start(Class<?> application, String without) throws IOException {
        Path policy = Files.writeString(directory.resolve(application.getSimpleName() + ".yaml"), Applications.POLICY);
        ProcessBuilder java = Jvm.running(
                application,
                "--holdgate.policy=" + policy,
                "--holdgate.state=" + directory.resolve(application.getSimpleName()));
        java.command()
                .set(
                        java.command().indexOf("-cp") + 1,
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                                .filter(entry -> !entry.endsWith(".jar")
                                        || !("/" + Path.of(entry).getFileName())
                                                .matches(".*(" + NEITHER + "|" + without + ").*"))
                                .collect(joining(File.pathSeparator)));
        return java.redirectErrorStream(true).start();
    }

    private static String output(Process process) throws Exception {
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(printed).isZero();
        return printed;
    }

    @Test
    void anApplicationNeedsOnlyItsOwnFrameworkAndAPropertyNamesWhatItLacks() throws Exception {
        Process springAi = start(WithSpringAi.class, "/langchain4j|spring-ai-client|spring-security");
        Process langChain4j = start(WithLangChain4j.class, "/spring-ai|reactor|context-propagation|/micrometer-core");
        try {
            assertThat(output(springAi))
                    .contains(StubModel.SCREENED + "Ask ", "needs Spring Security", "needs dev.holdgate:holdgate-fleet")
                    .doesNotContain("kim@");
            assertThat(output(langChain4j)).contains(StubModel.SCREENED);
        } finally {
            springAi.destroyForcibly();
            langChain4j.destroyForcibly();
        }
    }
}
