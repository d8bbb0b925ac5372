package dev.holdgate.boot;

import dev.holdgate.Egress;
import java.util.List;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Puts a governed object in the place of each model, tool, store and client that the context makes. */
final class GoverningPostProcessor implements BeanPostProcessor, SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final List<Framework> frameworks;

    GoverningPostProcessor(ConfigurableListableBeanFactory beans, List<Framework> frameworks) {
        this.beans = beans;
        this.frameworks = frameworks;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        String name =
                ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
        Object result = bean;
        for (Framework framework : frameworksOf(bean)) {
            if (isLeftOut(name)) {
                framework.leaveOut(bean);
            } else {
                result = framework.govern(name, result);
                // So the controller closes after everything that uses it.
                for (String egress : beans.getBeanNamesForType(Egress.class)) {
                    beans.registerDependentBean(egress, beanName);
                }
            }
        }
        return result;
    }

    /** A scope's proxy leads to a bean that is governed itself. */
    private List<Framework> frameworksOf(Object bean) {
        return frameworks.stream()
                .filter(framework -> !(bean instanceof ScopedObject) && framework.needsGoverning(bean))
                .toList();
    }

    private boolean isLeftOut(String name) {
        return leftOut().stream()
                .anyMatch(each ->
                        each.equals(name) || List.of(beans.getAliases(name)).contains(each));
    }

    private List<String> leftOut() {
        return beans.getBean(HoldgateProperties.class).ungoverned().beans();
    }

    /** No post-processor sees a bean that was registered ready-made, or that another post-processor needed. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : leftOut()) {
            if (!beans.containsBean(name)) {
                throw new IllegalStateException("holdgate.ungoverned.beans names '" + name
                        + "', but there is no such bean. Correct or remove it.");
            }
        }
        for (String name : beans.getSingletonNames()) {
            Object bean = beans.getSingleton(name);
            if (bean != null && !frameworksOf(bean).isEmpty() && !isLeftOut(name)) {
                throw new IllegalStateException("Holdgate cannot govern the bean '" + name + "': it was registered"
                        + " ready-made, or a BeanPostProcessor needed it first. Make it in a @Bean method and inject it"
                        + " lazily there, or set holdgate.ungoverned.beans=" + name + ".");
            }
        }
    }
}
