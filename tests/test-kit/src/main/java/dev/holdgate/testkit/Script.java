package dev.holdgate.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * One answer of a {@link ScriptedProvider}, in no provider's dialect. It is a row of blocks, and a stream sends each
 * piece of a block as one event.
 *
 * <pre>{@code
 * new Script().thinking("Let me ", "see.").signed("c2ln").tool("refund", "{\"amount\":", "5}").tool("now")
 * }</pre>
 */
public final class Script {
    final List<Block> blocks = new ArrayList<>();
    final List<Script> candidates = new ArrayList<>(List.of(this));
    int inputTokens = 3;
    int outputTokens = 4;
    int partsPerChunk = 1;
    boolean logprobs;
    int status = 200;
    String error = "";
    private @Nullable Finish finish;

    /** Why an answer ended. */
    public enum Finish {
        STOP,
        TOOL_CALLS,
        LENGTH,
        CONTENT_FILTER
    }

    sealed interface Block {}

    record Text(List<String> pieces) implements Block {}

    record Thinking(List<String> pieces, @Nullable String signature) implements Block {}

    record RedactedThinking(String data) implements Block {}

    record Call(
            int index,
            String name,
            List<String> pieces,
            @Nullable String signature) implements Block {}

    /** Waits for the latch or, with none, until the client hangs up. */
    record Pause(@Nullable CountDownLatch until) implements Block {}

    record Break() implements Block {}

    /** Adds a block of text. Anthropic and the Responses API keep two blocks apart. */
    public Script text(String... pieces) {
        return add(new Text(List.of(pieces)));
    }

    public Script thinking(String... pieces) {
        return add(new Thinking(List.of(pieces), null));
    }

    /** Adds Anthropic's redacted thinking, or a reasoning item with no summary in the Responses API. */
    public Script redactedThinking(String data) {
        return add(new RedactedThinking(data));
    }

    /** Adds a tool call. With no pieces it has no arguments, and Gemini's has no {@code args}. */
    public Script tool(String name, String... arguments) {
        int index = (int) blocks.stream().filter(Call.class::isInstance).count();
        return add(new Call(index, name, List.of(arguments), null));
    }

    /**
     * Signs the last block, which is thinking or a call. On thinking this is Anthropic's signature, the Responses
     * API's encrypted content, and Gemini's thought signature, which goes on the next call or else the last part. On a
     * call it is Gemini's, which chat completions carry in {@code extra_content}. Google's SDK takes only Base64.
     */
    public Script signed(String signature) {
        return add(
                switch (blocks.removeLast()) {
                    case Thinking thinking -> new Thinking(thinking.pieces, signature);
                    case Call call -> new Call(call.index, call.name, call.pieces, signature);
                    default -> throw new IllegalStateException("only thinking and tool calls are signed");
                });
    }

    /** Makes a stream wait here until the latch opens. */
    public Script pause(CountDownLatch until) {
        return add(new Pause(until));
    }

    /** Keeps a stream open here until the client hangs up. See {@link ScriptedProvider#awaitHangUp}. */
    public Script holdOpen() {
        return add(new Pause(null));
    }

    /** Makes a stream's connection break here. */
    public Script breakOff() {
        return add(new Break());
    }

    /** Adds a candidate, in chat completions and Gemini. A stream interleaves them; Gemini's within each chunk. */
    public Script candidate(Script other) {
        candidates.add(other);
        return this;
    }

    /** Sets the reason, which is otherwise {@code TOOL_CALLS} if there are calls, and {@code STOP}. */
    public Script finish(Finish reason) {
        finish = reason;
        return this;
    }

    /** Sets the counts of tokens, which are otherwise 3 and 4. */
    public Script usage(int input, int output) {
        inputTokens = input;
        outputTokens = output;
        return this;
    }

    /** Puts this many of a candidate's parts in each of Gemini's chunks. */
    public Script partsPerChunk(int parts) {
        partsPerChunk = parts;
        return this;
    }

    /**
     * Makes each piece of text a token in chat completions, with the log probability -0.123456789. Its alternatives
     * are itself, "alt" at -1.5 and "other" at -2.5.
     */
    public Script logprobs() {
        logprobs = true;
        return this;
    }

    /** Answers with an HTTP error instead. */
    public Script fail(int httpStatus, String message) {
        status = httpStatus;
        error = message;
        return this;
    }

    Finish reason() {
        if (finish != null) {
            return finish;
        }
        return blocks.stream().anyMatch(Call.class::isInstance) ? Finish.TOOL_CALLS : Finish.STOP;
    }

    private Script add(Block block) {
        blocks.add(block);
        return this;
    }
}
