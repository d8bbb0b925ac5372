package dev.holdgate.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.ToolInvocation;
import dev.holdgate.chat.ToolSchema;
import dev.holdgate.spi.ToolCall;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.internal.JsonSchemaElementUtils;
import dev.langchain4j.invocation.CapturedContextSupport;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A tool behind the gate. It gets the request with the name and the arguments that were approved.
 *
 * @param owner the object whose {@code @Tool} method it is, if that is known
 */
record GovernedTool(
        ToolSpecification specification,
        ReturnBehavior behaviour,
        ToolExecutor tool,
        @Nullable Object owner,
        Egress egress,
        Intents intents)
        implements ToolExecutor, Governed.Decorator {
    /** Returns it with the schema and the behaviour that a service has for it. It keeps its name. */
    GovernedTool describedBy(AiServiceTool offered) {
        ToolSpecification known = specification.parameters() != null
                ? specification
                : specification.toBuilder()
                        .parameters(offered.toolSpecification().parameters())
                        .build();
        return new GovernedTool(known, offered.returnBehavior(), tool, owner, egress, intents);
    }

    @Override
    public String execute(ToolExecutionRequest request, Object memoryId) {
        return invoke(
                request,
                intents.current(),
                approved -> tool.execute(approved, memoryId),
                ToolCall::screenPlain,
                words -> words);
    }

    @Override
    public ToolExecutionResult executeWithContext(ToolExecutionRequest request, InvocationContext context) {
        return invoke(request, intents.of(context), approved -> tool.executeWithContext(approved, context));
    }

    @Override
    public CompletableFuture<ToolExecutionResult> executeAsync(
            ToolExecutionRequest request, InvocationContext context) {
        Intent intent = intents.of(context);
        return intents.later(intent, () -> {
            // The tool sees the thread-locals that LangChain4j carries for the application, as it would on its
            // executor.
            AtomicReference<ToolExecutionResult> result = new AtomicReference<>();
            CapturedContextSupport.restoringIn(Runnable::run, context)
                    .execute(() -> result.set(
                            invoke(request, intent, approved -> Later.await(tool.executeAsync(approved, context)))));
            return requireNonNull(result.get());
        });
    }

    private ToolExecutionResult invoke(
            ToolExecutionRequest request, Intent intent, Function<ToolExecutionRequest, ToolExecutionResult> run) {
        ToolExecutionResult result = invoke(request, intent, run, ToolResults::screen, ToolResults::error);
        return behaviour == ReturnBehavior.TO_LLM || result.isError()
                ? result
                : ToolResults.asAnswer(result, egress, intent);
    }

    private <T> T invoke(
            ToolExecutionRequest request,
            Intent intent,
            Function<ToolExecutionRequest, T> run,
            ToolCall.Screener<T> screener,
            Function<String, T> instead) {
        String name = specification.name();
        return new ToolInvocation(egress, intent, name, schema())
                .run(
                        request.arguments(),
                        approved -> run.apply(request.toBuilder()
                                .name(name)
                                .arguments(approved)
                                .build()),
                        screener,
                        instead);
    }

    private ToolSchema schema() {
        return ToolSchema.of(
                specification.parameters() == null
                        ? ""
                        : dev.langchain4j.internal.Json.toJson(
                                JsonSchemaElementUtils.toMap(specification.parameters())));
    }
}
