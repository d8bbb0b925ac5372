package dev.holdgate.boot;

import dev.holdgate.Intent;
import dev.holdgate.Ped;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.ped.PolicyDomain;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Governs the application's models, tools and vector stores, and answers its web clients for denials. */
@AutoConfiguration(after = HoldgateAutoConfiguration.class)
@ConditionalOnExpression(HoldgateAutoConfiguration.ENABLED)
public final class GovernanceAutoConfiguration {
    GovernanceAutoConfiguration() {}

    @Bean
    static GoverningPostProcessor holdgateGoverningPostProcessor(
            ConfigurableListableBeanFactory beans, ObjectProvider<Framework> frameworks) {
        return new GoverningPostProcessor(beans, frameworks.stream().toList());
    }

    @Bean
    ContextPropagation holdgateContextPropagation(Environment environment) {
        return new ContextPropagation(environment);
    }

    /** Spring Boot gives its task executors every such bean, so work for a request is not taken for a job with no tenant. */
    @Bean
    @Fallback
    TaskDecorator holdgateTaskDecorator() {
        return RequestScope::marked;
    }

    /** The customizers are made only when first asked, since they may need a model themselves. */
    @Bean
    RequestIntents holdgateRequestIntents(HoldgateProperties properties, ListableBeanFactory beans) {
        List<String> blocking = List.of(beans.getBeanNamesForType(IntentCustomizer.class));
        List<String> reactive = isPresent("reactor.core.publisher.Mono")
                ? List.of(beans.getBeanNamesForType(ReactiveIntentCustomizer.class))
                : List.of();
        boolean servlet = beans.containsBean(Servlet.FILTER);
        boolean webFlux = beans.containsBean(WebFlux.FILTER);
        if (blocking.size() + reactive.size() > 1) {
            throw new IllegalStateException("One bean may say whose request it is, but there are "
                    + Stream.concat(blocking.stream(), reactive.stream()).toList() + ". Merge them into one.");
        } else if (webFlux && !blocking.isEmpty()) {
            throw new IllegalStateException("In WebFlux no thread belongs to a request, so make the bean '"
                    + blocking.getFirst() + "' a ReactiveIntentCustomizer.");
        } else if (!webFlux && !reactive.isEmpty()) {
            throw new IllegalStateException("Only WebFlux asks a ReactiveIntentCustomizer, so make the bean '"
                    + reactive.getFirst() + "' an IntentCustomizer.");
        }
        Supplier<IntentCustomizer> customizer = SingletonSupplier.of(() -> beans.getBean(IntentCustomizer.class));
        return new RequestIntents(
                SingletonSupplier.of(() -> base(properties, beans)),
                claim(properties.tenantClaim(), beans, servlet || webFlux),
                blocking.isEmpty() ? null : customizer,
                !reactive.isEmpty(),
                servlet || webFlux,
                isPresent("io.micrometer.tracing.Tracer") ? new Traces(beans) : null);
    }

    private static @Nullable TenantClaim claim(@Nullable String name, BeanFactory beans, boolean web) {
        if (name == null) {
            return null;
        } else if (name.isBlank()) {
            throw new IllegalStateException("holdgate.tenant-claim is empty. Name a claim, or leave the property out.");
        } else if (!isPresent("org.springframework.security.core.Authentication")) {
            throw new IllegalStateException(
                    "holdgate.tenant-claim needs Spring Security. Add that, or give the tenant in an IntentCustomizer bean.");
        }
        return new TenantClaim(name, beans, web);
    }

    private static Intent base(HoldgateProperties properties, BeanFactory beans) {
        Intent intent = Intent.to(destination(properties.to(), beans));
        String purpose = properties.purpose();
        return purpose == null ? intent : intent.purpose(purpose);
    }

    private static String destination(@Nullable String named, BeanFactory beans) {
        if (!(beans.getBeanProvider(Ped.class).getIfUnique() instanceof PolicyDomain ped)) {
            if (named == null) {
                throw new IllegalStateException("There is no Ped bean whose policy could say where the models' output"
                        + " goes. Set holdgate.to to a destination of the type caller.");
            }
            return named;
        }
        List<String> callers = ped.destinations().entrySet().stream()
                .filter(each -> each.getValue().type().equals(Declaration.CALLER))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        if (callers.isEmpty()) {
            throw new IllegalStateException("The models' output needs a destination of the type caller, and the policy"
                    + " has none. Declare one, as in 'destinations: {app: {type: caller}}'.");
        } else if (named == null
                ? callers.size() > 1
                : !callers.contains(Intent.to(named).destination())) {
            throw new IllegalStateException("holdgate.to is " + (named == null ? "not set" : "'" + named + "'")
                    + ". Set it to one of the policy's destinations of the type caller: " + String.join(", ", callers)
                    + ".");
        }
        return named == null ? callers.getFirst() : named;
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, GovernanceAutoConfiguration.class.getClassLoader());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.ai.chat.model.ChatModel")
    static final class SpringAi {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static SpringAiBeans holdgateSpringAiBeans(BeanFactory beans) {
            return new SpringAiBeans(beans);
        }

        /** It is for the models that the application makes outside the context. */
        @Bean
        @Lazy
        @Fallback
        dev.holdgate.springai.Governed holdgateSpringAi(SpringAiBeans beans) {
            return beans.governed();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "dev.langchain4j.model.chat.ChatModel")
    static final class LangChain4j {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static LangChain4jBeans holdgateLangChain4jBeans(ConfigurableListableBeanFactory beans) {
            return new LangChain4jBeans(beans);
        }

        /** It is for the models that the application makes outside the context. */
        @Bean
        @Lazy
        @Fallback
        dev.holdgate.langchain4j.Governed holdgateLangChain4j(LangChain4jBeans beans) {
            return beans.governed();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "reactor.core.publisher.Mono")
    static final class Reactor {
        @Bean
        ReactiveIntents holdgateReactiveIntents(
                RequestIntents intents, ObjectProvider<ReactiveIntentCustomizer> customizer) {
            return new ReactiveIntents(intents, customizer);
        }
    }

    /** Each filter has no order, and so comes after Spring Security's. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static final class Servlet {
        static final String FILTER = "holdgateServletFilter";

        @Bean(FILTER)
        HoldgateServletFilter filter(RequestIntents intents) {
            return new HoldgateServletFilter(intents);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static final class WebFlux {
        static final String FILTER = "holdgateWebFilter";

        @Bean(FILTER)
        HoldgateWebFilter filter(ReactiveIntents intents) {
            return new HoldgateWebFilter(intents);
        }
    }
}
