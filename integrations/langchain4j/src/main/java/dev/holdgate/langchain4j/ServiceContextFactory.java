package dev.holdgate.langchain4j;

import dev.holdgate.data.Internal;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.spi.PrioritizedFactory;
import dev.langchain4j.spi.services.AiServiceContextFactory;

/**
 * Lets Holdgate see each call of an AI service begin. LangChain4j finds it by itself, and applications have no use for it. It
 * yields to a framework that brings its own.
 */
@Internal
public final class ServiceContextFactory implements AiServiceContextFactory, PrioritizedFactory {
    /** For the service loader. */
    public ServiceContextFactory() {}

    @Override
    public AiServiceContext create(Class<?> service) {
        return new ServiceContext(service);
    }

    @Override
    public int priority() {
        return YIELDS_TO_OTHERS;
    }
}
