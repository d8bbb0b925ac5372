package dev.holdgate.boot;

import dev.holdgate.chat.GovernedByDefault;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/**
 * Takes a bean's place. The methods of a framework's interfaces go to their decorators, and the bean's other methods to the
 * bean. It is of the bean's own class if that can be extended, and otherwise has the bean's interfaces.
 *
 * @param decorators by the interface that each serves
 * @param getsRound says which other methods would get round the decorators, and so are refused
 */
record BeanProxy(String name, Object bean, Map<Class<?>, Object> decorators, Predicate<Method> getsRound)
        implements MethodInterceptor {
    /** @param marks what the framework's decorators know a governed object by */
    Object create(Class<?>... marks) {
        ProxyFactory factory = new ProxyFactory();
        factory.setTarget(bean);
        factory.setProxyTargetClass(canExtend(ClassUtils.getUserClass(bean)));
        Stream.concat(Stream.of(ClassUtils.getAllInterfaces(bean)), Stream.of(marks))
                .filter(type -> !type.isSealed() && !type.getName().startsWith("org.springframework.cglib."))
                .forEach(factory::addInterface);
        factory.addInterface(GovernedByDefault.class);
        factory.addAdvice(this);
        return factory.getProxy(classLoader());
    }

    /** The bean's class may come from a loader that does not see Holdgate, or that Holdgate does not see. */
    private @Nullable ClassLoader classLoader() {
        ClassLoader own = bean.getClass().getClassLoader();
        return ClassUtils.isVisible(GovernedByDefault.class, own) ? own : GovernedByDefault.class.getClassLoader();
    }

    /** A final method would run on the proxy itself, ungoverned and with none of the bean's fields. */
    private static boolean canExtend(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && !type.isHidden()
                && !Proxy.isProxyClass(type)
                && Stream.of(type.getDeclaredConstructors()).anyMatch(each -> !Modifier.isPrivate(each.getModifiers()))
                && Stream.of(type.getMethods())
                        .noneMatch(each ->
                                each.getDeclaringClass() != Object.class && Modifier.isFinal(each.getModifiers()));
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Method method = call.getMethod();
        if (method.getDeclaringClass() == GovernedByDefault.class) {
            return (Supplier<Object>) this::bean;
        }
        for (Map.Entry<Class<?>, Object> decorator : decorators.entrySet()) {
            Method governed =
                    ClassUtils.getMethodIfAvailable(decorator.getKey(), method.getName(), method.getParameterTypes());
            if (governed != null) {
                return AopUtils.invokeJoinpointUsingReflection(decorator.getValue(), governed, call.getArguments());
            }
        }
        if (getsRound.test(method)) {
            throw new UnsupportedOperationException("Holdgate governs the bean '" + name + "', and its method "
                    + method.getName()
                    + " would get round that. Call a method of its framework's interface, or name the"
                    + " bean in holdgate.ungoverned.beans.");
        }
        return call.proceed();
    }
}
