package dev.holdgate.springai;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.springai.Intents.Carried;
import java.util.List;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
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

    /** One comes before all others. The second, just before the tool loop, covers the tools and intents that those add. */
    static void addTo(ChatClientRequestSpec request, Governed governed) {
        var _ = request.advisors(advisors -> advisors.param(CALLER, governed.intents.caller())
                .advisors(
                        new IntentAdvisor(governed, HIGHEST_PRECEDENCE),
                        new IntentAdvisor(governed, ToolCallingAdvisor.DEFAULT_ORDER - 1)));
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        Carried intent = caller(request)
                .intent(request.context().get(Governed.INTENT), Intents.inToolContext(request.prompt()))
                .withRequestId();
        return intent.around(() -> chain.nextCall(carrying(request, intent)));
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return caller(request)
                .intentOfStream(request.context().get(Governed.INTENT), Intents.inToolContext(request.prompt()))
                .map(Carried::withRequestId)
                .flatMapMany(intent -> chain.nextStream(carrying(request, intent))
                        .contextWrite(context -> context.put(Governed.INTENT, intent)));
    }

    /** An advisor before this one may have built a request with a new context. */
    private Intents.Caller caller(ChatClientRequest request) {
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
                .context(Governed.INTENT, intent)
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
