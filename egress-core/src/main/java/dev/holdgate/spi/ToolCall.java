package dev.holdgate.spi;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.ResultWithheldException;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Internal;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.ped.Declaration;
import java.io.Serial;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The invocation of a tool in the host's own process. */
@Internal
public final class ToolCall<T extends @Nullable Object> implements Action {
    private final Call outline;
    private final String arguments;
    private final Function<String, T> tool;
    private final Screener<T> screener;
    private @Nullable Call call;
    private @Nullable ResultScreen screen;
    private @Nullable Supplier<T> result;
    private @Nullable Denied withheld;

    /** Puts one type of result through a screen. */
    public interface Screener<T extends @Nullable Object> {
        T screen(T result, ResultScreen screen) throws Refusal;
    }

    /** Takes the place of what a tool threw, if content rules have redacted its message. */
    public static final class RedactedException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1;

        private RedactedException(String message) {
            super(message);
        }
    }

    private ToolCall(String name, String arguments, Function<String, T> tool, Screener<T> screener) {
        this.outline = Call.of(ConsequenceClass.TOOL_INVOKE, Declaration.CALLER).with(Call.TOOL, name);
        this.arguments = requireNonNull(arguments, "arguments");
        this.tool = requireNonNull(tool, "tool");
        this.screener = screener;
    }

    /**
     * Is {@link dev.holdgate.Egress#invoke} for a framework.
     *
     * @param instead turns the words for a model into a result, if the call is denied or its result is withheld; with
     *     null, these throw
     */
    public static <T extends @Nullable Object> T invoke(
            Gate gate,
            String name,
            String arguments,
            Intent intent,
            Function<String, T> tool,
            Screener<T> screener,
            @Nullable Function<String, T> instead) {
        ToolCall<T> call = new ToolCall<>(name, arguments, tool, screener);
        Performed performed = gate.perform(call, intent);
        if (performed.outcome() instanceof Denied denial && instead != null) {
            return instead.apply(forModel(denial));
        }
        String act = performed.orElseThrow().id();
        if (call.withheld == null) {
            return requireNonNull(call.result).get();
        }
        ResultWithheldException withheld = new ResultWithheldException(act, call.withheld);
        if (instead == null) {
            throw withheld;
        }
        return instead.apply(requireNonNull(withheld.getMessage()));
    }

    /** Screens a string. A number or a boolean cannot take a mark, so it passes only as it is. No other type can be read. */
    @SuppressWarnings("unchecked") // A string takes the place of a string.
    public static <T extends @Nullable Object> T screenPlain(T result, ResultScreen screen) throws Refusal {
        return switch (result) {
            case null -> result;
            case String text -> (T) screen.text(text);
            case Number _, Boolean _ -> {
                if (!screen.text(result.toString()).equals(result.toString())) {
                    throw screen.unreadable("a number that needs a redaction");
                }
                yield result;
            }
            default -> throw screen.unreadable("a result of " + result.getClass());
        };
    }

    /** Puts a denial into the words that a model gets as the tool's result. */
    public static String forModel(Denied denial) {
        return "Holdgate denied this call, and the tool did not run. " + denial.outward();
    }

    /** Models send nothing at all for a tool that has no parameters. */
    public static Json read(String arguments) throws Refusal {
        return arguments.isBlank() ? Json.EMPTY : Json.parse(arguments).requireObject();
    }

    @Override
    public Call outline() {
        return outline;
    }

    /** A string cannot change, so it is parsed once. */
    @Override
    public Call observe() throws Refusal {
        if (call == null) {
            call = outline.taking(read(arguments));
        }
        return call;
    }

    @Override
    public void screenResult(ResultScreen given) {
        screen = given;
    }

    @Override
    public Effect effect(Call approved, Guard guard) {
        try {
            result = run(approved.arguments().text());
        } catch (Refusal refusal) {
            withheld = refusal.denied();
        }
        return Effect.DONE;
    }

    /** A tool that throws has still been invoked: that is its answer, and leaves nothing in doubt. */
    private Supplier<T> run(String approved) throws Refusal {
        T answer;
        try {
            answer = tool.apply(approved);
        } catch (Throwable thrown) {
            Throwable shown = screen == null ? thrown : screened(thrown, screen);
            return () -> {
                throw ToolCall.<RuntimeException>unchanged(shown);
            };
        }
        T shown = screen == null ? answer : screener.screen(answer, screen);
        return () -> shown;
    }

    /** Frameworks give a model the message of what a tool throws, or that of one of its causes. */
    private static Throwable screened(Throwable thrown, ResultScreen screen) throws Refusal {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
            String message = requireNonNullElse(cause.getMessage(), "");
            String shown = screen.text(message);
            if (!shown.equals(message)) {
                return new RedactedException(shown);
            }
        }
        return thrown;
    }

    /** A tool in another JVM language may throw a checked exception. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <E extends Throwable> E unchanged(Throwable thrown) throws E {
        throw (E) thrown;
    }
}
