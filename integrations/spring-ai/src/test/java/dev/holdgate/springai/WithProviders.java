package dev.holdgate.springai;

import static java.util.stream.Collectors.joining;

import dev.holdgate.Intent;
import dev.holdgate.testkit.ScriptedProvider;
import dev.holdgate.testkit.Site;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.Arguments;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.annotation.Tool;

/** A controller, a scripted server, and the real clients for it. The intent's purpose picks the rules. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithProviders {
    static final String POLICY = """
            destinations: {app: {type: caller}, vectors: {type: store}}
            rules:
              - {name: open, effect: allow, class: [DATA_EXPORT, ACCELERATOR_EGRESS], to: app, purpose: open, durability: process}
              - name: redact
                effect: allow
                class: DATA_EXPORT
                to: app
                purpose: redact
                durability: process
                content: [{detect: [us_ssn, email], action: redact}, {name: chance, pattern: 'QUJD', action: redact}]
              - {name: deny, effect: allow, class: DATA_EXPORT, to: app, purpose: deny, durability: process, content: {detect: us_ssn, action: deny}}
              - {name: thoughts, effect: allow, class: DATA_EXPORT, to: app, purpose: thoughts, content: {detect: us_ssn, action: redact, in: thinking}}
              - {name: metered, effect: allow, class: DATA_EXPORT, to: app, purpose: metered, budget: {tokens: 100, per: tenant, window: 1h}}
              - {name: short, effect: allow, class: ACCELERATOR_EGRESS, to: app, purpose: short, dtype: F32, precision: {first_n: 2, otherwise: reduce}}
              - {name: cool, effect: allow, class: DATA_EXPORT, to: app, purpose: cool, when: args.temperature <= 1.0}
              - {name: tools, effect: allow, class: TOOL_INVOKE, tool: [note, now, grant, lookup], durability: process}
              - {name: no-admins, effect: deny, class: TOOL_INVOKE, tool: grant, when: args.role == "ADMIN"}
              - {name: few, effect: allow, class: MEMORY_WRITE, to: vectors, when: args.rows <= 2}
            """;

    final List<ChatResponse> observed = new CopyOnWriteArrayList<>();
    final Tools tools = new Tools();
    final ChatMemory memory = MessageWindowChatMemory.builder().maxMessages(100).build();
    final ToolCallbackProvider callbacks = ToolCallbackProvider.from(ToolCallbacks.from(tools));
    ScriptedProvider server;
    Site site;

    private final ObservationRegistry observations = ObservationRegistry.create();
    private final Map<Provider, ChatModel> models = new EnumMap<>(Provider.class);

    enum Role {
        USER,
        ADMIN
    }

    static class Tools {
        final List<String> ran = new CopyOnWriteArrayList<>();

        @Tool
        String note(String text) {
            ran.add(text);
            return "noted";
        }

        @Tool
        String now() {
            ran.add("now");
            return "noon";
        }

        @Tool
        String grant(Role role) {
            ran.add(role.name());
            return "granted";
        }

        @Tool
        String wipe() {
            ran.add("wipe");
            return "wiped";
        }

        @Tool(returnDirect = true)
        String lookup(boolean fail) {
            if (fail) {
                throw new IllegalStateException("no 123-45-6789");
            }
            return "It is\n123-45-6789";
        }
    }

    @BeforeAll
    void open(@TempDir Path directory) throws IOException {
        server = new ScriptedProvider();
        site = Site.open(directory, POLICY);
        observations.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                if (context instanceof ChatModelObservationContext chat && chat.getResponse() != null) {
                    observed.add(chat.getResponse());
                }
            }
        });
    }

    @BeforeEach
    void forget() {
        server.reset();
        memory.clear("chat");
        tools.ran.clear();
        observed.clear();
    }

    @AfterAll
    void close() {
        server.close();
        site.awaitIdle();
        site.close();
    }

    static Stream<Arguments> everyWay() {
        return Stream.of(Provider.values())
                .flatMap(provider -> Stream.of(Arguments.of(provider, false), Arguments.of(provider, true)));
    }

    static Intent intent(String purpose) {
        return Intent.to("app").purpose(purpose);
    }

    ChatModel bare(Provider provider) {
        return models.computeIfAbsent(provider, _ -> provider.model(server.url(), observations));
    }

    Governed governed(String purpose) {
        return Governed.by(site.egress(), intent(purpose));
    }

    ChatClient client(Provider provider, String purpose) {
        return GovernedChatClient.builder(governed(purpose), bare(provider)).build();
    }

    /** Returns a request with chat memory and the bare tools. */
    ChatClient.ChatClientRequestSpec request(ChatClient client) {
        return client.prompt("Well?")
                .advisors(MessageChatMemoryAdvisor.builder(memory).build())
                .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, "chat"))
                .tools(callbacks);
    }

    List<ChatResponse> ask(ChatClient client, boolean streamed) {
        return streamed
                ? request(client).stream().chatResponse().collectList().block()
                : List.of(request(client).call().chatResponse());
    }

    List<String> requests() {
        return server.requests().stream().map(ScriptedProvider.Request::body).toList();
    }

    static Stream<Generation> generations(List<ChatResponse> responses) {
        return responses.stream().flatMap(response -> response.getResults().stream());
    }

    /** Returns a candidate's answer, without its thoughts. */
    static String text(List<ChatResponse> responses, int candidate) {
        return generations(responses)
                .map(Generation::getOutput)
                .filter(message -> !isThought(message))
                .filter(message -> ((Number) message.getMetadata()
                                        .getOrDefault(
                                                "candidateIndex",
                                                message.getMetadata().getOrDefault("index", 0)))
                                .intValue()
                        == candidate)
                .map(AssistantMessage::getText)
                .filter(Objects::nonNull)
                .collect(joining());
    }

    /** Reads the thinking from wherever the provider's client puts it. */
    static String thinking(List<ChatResponse> responses) {
        List<String> pieces = new ArrayList<>();
        for (AssistantMessage message :
                generations(responses).map(Generation::getOutput).toList()) {
            if (message.getMetadata().get("reasoningContent") instanceof String all) {
                pieces.clear();
                pieces.add(all);
            }
            Stream.of(
                            isThought(message) ? message.getText() : null,
                            message.getMetadata().get("thinking"),
                            message.getMetadata().get("thinkingText"))
                    .filter(String.class::isInstance)
                    .forEach(piece -> pieces.add((String) piece));
        }
        return String.join("", pieces);
    }

    private static boolean isThought(AssistantMessage message) {
        return Boolean.TRUE.equals(message.getMetadata().get("isThought"))
                || message.getMetadata().containsKey("signature");
    }
}
