package dev.holdgate.selenium;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openqa.selenium.Alert;
import org.openqa.selenium.By;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.SearchContext;
import org.openqa.selenium.TakesScreenshot;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Interactive;

/** Stands in front of a driver and of all that it returns. A method that is not known here is refused. */
final class Guards {
    private static final Pattern HARMLESS = Pattern.compile(
            "get[A-Z].*|is[A-Z].*|findElements?|switchTo|navigate|manage|timeouts|logs|close|quit|window|newWindow|frame|parentFrame|defaultContent|activeElement|alert");
    private static final List<Class<?>> GUARDED = List.of(
            WebElement.class,
            SearchContext.class,
            Alert.class,
            WebDriver.Navigation.class,
            WebDriver.TargetLocator.class,
            WebDriver.Options.class,
            WebDriver.Window.class);

    private final Moves moves;
    private final WebDriver driver;

    Guards(Moves moves, WebDriver bare) {
        this.moves = moves;
        this.driver = (WebDriver)
                proxy(bare, WebDriver.class, JavascriptExecutor.class, TakesScreenshot.class, Interactive.class);
    }

    WebDriver driver() {
        return driver;
    }

    private Object proxy(Object bare, Class<?>... types) {
        return Proxy.newProxyInstance(WebDriver.class.getClassLoader(), types, new Guard(bare));
    }

    private @Nullable Object guarded(@Nullable Object result) {
        return switch (result) {
            case null -> null;
            case WebDriver _ -> driver;
            case List<?> _, Map<?, ?> _ -> within(result, this::guardedOne);
            default -> guardedOne(result);
        };
    }

    private Object guardedOne(Object result) {
        return GUARDED.stream()
                .filter(type -> type.isInstance(result))
                .findFirst()
                .map(type -> proxy(result, type))
                .orElse(result);
    }

    /** Text is copied too, since a {@code CharSequence} can change between being read and being typed. */
    private static @Nullable Object bared(@Nullable Object argument) {
        return within(
                argument,
                each -> Proxy.isProxyClass(each.getClass()) && Proxy.getInvocationHandler(each) instanceof Guard guard
                        ? guard.bare
                        : each instanceof CharSequence text ? text.toString() : each);
    }

    private static @Nullable Object within(@Nullable Object tree, UnaryOperator<Object> change) {
        return switch (tree) {
            case null -> null;
            case Collection<?> items ->
                items.stream().map(item -> within(item, change)).toList();
            case Map<?, ?> members -> {
                Map<Object, @Nullable Object> changed = new LinkedHashMap<>();
                members.forEach((key, value) -> changed.put(key, within(value, change)));
                yield changed;
            }
            case Object items
            when items.getClass().isArray() ->
                IntStream.range(0, Array.getLength(items))
                        .mapToObj(i -> within(Array.get(items, i), change))
                        .toArray();
            default -> change.apply(tree);
        };
    }

    private final class Guard implements InvocationHandler {
        private final Object bare;

        Guard(Object bare) {
            this.bare = bare;
        }

        @Override
        public @Nullable Object invoke(Object self, Method method, Object @Nullable [] given) throws Throwable {
            String name = method.getName();
            // Such a locator is handed what it searches, and a default method calls the others.
            if (given != null && given[0] instanceof By by && !(by instanceof By.Remotable)) {
                return name.equals("findElement")
                        ? by.findElement((SearchContext) self)
                        : by.findElements((SearchContext) self);
            }
            if (method.isDefault() && method.getDeclaringClass() == JavascriptExecutor.class) {
                throw moves.refuse(name);
            }
            // Selenium hands the bare driver to a locator whose strategy the browser does not know.
            if (given != null
                    && given[0] instanceof By by
                    && !by.getClass().getName().startsWith("org.openqa.selenium.")) {
                throw moves.refuse(name);
            }
            Object[] arguments = given == null
                    ? new Object[0]
                    : name.equals("sendKeys") && given[0] instanceof CharSequence[] keys
                            ? new Object[] {new CharSequence[] {String.join("", keys)}}
                            : (Object[]) requireNonNull(bared(given));
            Callable<@Nullable Object> call = () -> call(method, arguments);
            boolean harmless = method.getDeclaringClass() == Object.class
                    || HARMLESS.matcher(name).matches();
            return guarded(harmless ? call.call() : moves.make(bare, name, Arrays.asList(arguments), call));
        }

        private @Nullable Object call(Method method, Object[] arguments) throws Exception {
            try {
                return method.invoke(bare, arguments);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause() instanceof Exception cause ? cause : thrown;
            }
        }
    }
}
