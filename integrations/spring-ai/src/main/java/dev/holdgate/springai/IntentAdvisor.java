package dev.holdgate.springai;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.springai.Intents.Carried;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.DefaultChatClient.DefaultChatClientRequestSpec;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import reactor.core.publisher.Flux;

/** Settles a request's intent, puts it wherever the later steps look for it, and governs the request's tools. */
record IntentAdvisor(Governed governed, int order) implements CallAdvisor, StreamAdvisor {
    private static final String CALLER = "holdgate.caller";

    /** The tool context would do, but a client drops that if its model takes no tools. */
    private static final String CARRIED = "holdgate.carried";

    /** One comes before all others. The second, just before the tool loop, covers the tools and intents that those add. */
    static void addTo(ChatClientRequestSpec request, Governed governed) {
        Object given = request instanceof DefaultChatClientRequestSpec spec
                ? spec.getToolContext().get(Governed.INTENT)
                : null;
        if (given != null) {
            var _ = request.advisors(advisors -> advisors.param(CARRIED, given));
        }
        var _ = request.advisors(advisors -> advisors.param(CALLER, governed.intents.caller())
                .advisors(
                        new IntentAdvisor(governed, HIGHEST_PRECEDENCE),
                        new IntentAdvisor(governed, ToolCallingAdvisor.DEFAULT_ORDER - 1)));
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        Carried intent = caller(request).intent(given(request)).forClient();
        return intent.around(() -> chain.nextCall(carrying(request, intent)));
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return caller(request)
                .intentOfStream(given(request))
                .map(Carried::forClient)
                .flatMapMany(intent -> chain.nextStream(carrying(request, intent))
                        .contextWrite(context -> context.put(Governed.INTENT, intent)));
    }

    /** A plain client could only ignore an advisor's parameter, so no client takes one. */
    private static @Nullable Object[] given(ChatClientRequest request) {
        if (request.context().containsKey(Governed.INTENT)) {
            throw new IllegalArgumentException("Governed.INTENT is no advisor's parameter. Give it to the request with"
                    + " toolContext(Map.of(Governed.INTENT, intent)).");
        }
        return new @Nullable Object[] {
            Intents.inToolContext(request.prompt()), request.context().get(CARRIED)
        };
    }

    private Intents.Caller caller(ChatClientRequest request) {
        // A container's client yields to a model that the application has decorated.
        if (governed.intents.isDefault && Intents.inToolContext(request.prompt()) instanceof Intents.Pending pending) {
            return pending.caller();
        }
        // An advisor before this one may have built a request with a new context.
        return request.context().get(CALLER) instanceof Intents.Caller caller ? caller : governed.intents.caller();
    }

    private ChatClientRequest carrying(ChatClientRequest request, Carried intent) {
        Prompt prompt = request.prompt();
        if (prompt.getOptions() instanceof ToolCallingChatOptions options) {
            List<ToolCallback> tools = requireNonNullElse(options.getToolCallbacks(), List.of());
            ToolCallingChatOptions.Builder<?> changed = options.mutate().toolContext(Governed.INTENT, intent);
            if (!tools.isEmpty()) {
                changed.toolCallbacks(tools.stream().map(governed::tool).toList());
            }
            prompt = new Prompt(prompt.getInstructions(), changed.build());
        }
        return ChatClientRequest.builder()
                .prompt(prompt)
                .context(request.context())
                .context(CARRIED, intent)
                .build();
    }

    @Override
    public String getName() {
        return "holdgate";
    }

    @Override
    public int getOrder() {
        return order;
    }
}
