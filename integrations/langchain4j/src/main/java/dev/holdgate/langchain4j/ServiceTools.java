package dev.holdgate.langchain4j;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import dev.langchain4j.service.tool.ToolService;
import dev.langchain4j.service.tool.ToolServiceContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tools of an AI service. It tells each governed tool its schema and where its result goes, and registers the {@code
 * CompensateFor} methods that LangChain4j would not find behind a decorator.
 */
final class ServiceTools extends ToolService {
    private final Set<ToolProvider> providers = new HashSet<>();
    private volatile @Nullable Governed all;

    /** Governs whichever tools are not governed yet, and those that providers bring later. */
    void governBy(Governed governed) {
        Governed before = all;
        if (before == null || governed.intents.replace(before.intents)) {
            all = governed;
        }
    }

    /** Returns the intents of the tools that are known before a call. */
    Set<Intents> intents() {
        Set<Intents> found = new HashSet<>();
        for (ToolExecutor executor : toolExecutors().values()) {
            if (executor instanceof GovernedTool tool) {
                found.add(tool.intents());
            }
        }
        for (ToolProvider provider : providers) {
            if (provider instanceof GovernedToolProvider governed) {
                found.add(governed.governed().intents);
            }
        }
        Optional.ofNullable(all).ifPresent(governed -> found.add(governed.intents));
        return found;
    }

    @Override
    public void toolProvider(@Nullable ToolProvider provider) {
        if (provider != null && providers.add(provider)) {
            super.toolProvider(new Described(provider));
        }
    }

    @Override
    public void toolProviders(@Nullable Collection<ToolProvider> more) {
        if (more != null) {
            more.forEach(this::toolProvider);
        }
    }

    @Override
    public void tools(List<AiServiceTool> tools) {
        List<Object> owners = new ArrayList<>();
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (AiServiceTool each : tools) {
            if (each.toolExecutor() instanceof GovernedTool tool && tool.owner() != null && seen.add(tool.owner())) {
                owners.add(tool.owner());
            }
        }
        registerCompensations(owners);
        super.tools(tools);
    }

    /** LangChain4j registers them only together with the bare tools, so those are added and then taken out again. */
    private void registerCompensations(Collection<Object> owners) {
        Map<String, ToolExecutor> executors = new HashMap<>(toolExecutors());
        List<ToolSpecification> specifications = List.copyOf(toolSpecifications());
        toolExecutors().replaceAll((_, each) -> each instanceof GovernedTool governed ? governed.tool() : each);
        try {
            for (Object owner : owners) {
                findTools(owner).forEach(tool -> toolExecutors().remove(tool.name()));
                super.tools(Set.of(owner));
            }
        } finally {
            toolExecutors().clear();
            toolExecutors().putAll(executors);
            toolSpecifications().clear();
            toolSpecifications().addAll(specifications);
        }
    }

    @Override
    public ToolServiceContext createContext(InvocationContext call, UserMessage question, List<ChatMessage> messages) {
        ToolServiceContext found = super.createContext(call, question, messages);
        if (toolSpecifications().isEmpty()) {
            return found;
        }
        Map<String, ToolExecutor> executors = new HashMap<>(found.toolExecutors());
        for (ToolSpecification specification : toolSpecifications()) {
            AiServiceTool tool = AiServiceTool.builder()
                    .toolSpecification(specification)
                    .toolExecutor(executors.get(specification.name()))
                    .returnBehavior(found.returnBehavior(specification.name()))
                    .build();
            executors.put(specification.name(), described(tool, all).toolExecutor());
        }
        return found.toBuilder().toolExecutors(executors).build();
    }

    private static AiServiceTool described(AiServiceTool tool, @Nullable Governed by) {
        AiServiceTool gated = by == null ? tool : by.govern(tool, null);
        return gated.toolExecutor() instanceof GovernedTool governed
                ? gated.toBuilder().toolExecutor(governed.describedBy(gated)).build()
                : gated;
    }

    /** Does for a provider's tools what {@link #createContext} does for the service's own. */
    private final class Described implements ToolProvider {
        private final ToolProvider provider;

        Described(ToolProvider provider) {
            this.provider = provider;
        }

        @Override
        public ToolProviderResult provideTools(ToolProviderRequest request) {
            Governed governed = all;
            Governed by = governed == null || governed.skips(provider) ? null : governed;
            ToolProviderResult found = provider.provideTools(request);
            List<AiServiceTool> tools = found == null ? List.of() : found.aiServiceTools();
            return new ToolProviderResult(
                    tools.stream().map(tool -> described(tool, by)).toList());
        }

        @Override
        public boolean isDynamic() {
            return provider.isDynamic();
        }
    }
}
