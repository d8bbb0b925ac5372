package dev.holdgate.langchain4j;

import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderRequest;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.util.List;

/** A provider whose tools are behind the gate. */
record GovernedToolProvider(ToolProvider provider, Governed governed) implements ToolProvider, Governed.Decorator {
    @Override
    public ToolProviderResult provideTools(ToolProviderRequest request) {
        ToolProviderResult found = provider.provideTools(request);
        List<AiServiceTool> tools = found == null ? List.of() : found.aiServiceTools();
        return new ToolProviderResult(
                tools.stream().map(tool -> governed.govern(tool, null)).toList());
    }

    @Override
    public boolean isDynamic() {
        return provider.isDynamic();
    }
}
