package dev.holdgate.openai;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import dev.holdgate.spi.AnswerStream;
import dev.holdgate.spi.Gate;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Judges one request for chat or a completion, asks a model server, and builds its answer again. It runs on one thread. */
final class AnswerRelay implements ModelAnswer.Texts {
    /** The two numbers of an answer's usage. */
    private static final int USAGE_BYTES = 2 * Integer.BYTES;

    /** Events are sent when the model server has no more, or when they come to this many characters. */
    private static final int MAX_WAITING_CHARS = 16 << 10;

    /** Marks and hidden reasoning have tokens and no text. */
    private static final int MAX_UNSEEN_TOKENS = 32_768;

    private final Exchange exchange;
    private final AnswerFormat format;
    private final RelayedRequest request;
    private final ModelServer server;
    private final AnswerStream answer;
    private @Nullable ModelCall call;
    private long chars;
    private long pieces;
    private long toolChars;
    private long reservedBytes;

    private AnswerRelay(
            Exchange exchange, AnswerFormat format, RelayedRequest request, ModelServer server, AnswerStream answer) {
        this.exchange = exchange;
        this.format = format;
        this.request = request;
        this.server = server;
        this.answer = answer;
    }

    static ModelRoutes.Reader reader(Egress egress, ModelServer server, Choices choices) {
        Gate gate = Gate.of(egress);
        return (body, client, id) -> {
            RelayedRequest request = new RelayedRequest(choices, body);
            AnswerFormat format = new AnswerFormat(choices, body, request.sampling, id);
            return exchange -> {
                try (AnswerStream answer = gate.answer(
                        server.running(client.intent().purpose(choices.purpose)),
                        new AnswerStream.Request(request.sampling, request.parameters, client.name()),
                        piece -> add(piece, format))) {
                    new AnswerRelay(exchange, format, request, server, answer).run();
                }
            };
        };
    }

    private static void add(AnswerStream.Piece piece, AnswerFormat format) {
        switch (piece) {
            case AnswerStream.Text text -> format.add(text.channel().name(), text.text(), text.tokens());
            case AnswerStream.ToolUse tool -> format.addToolCall(tool.name(), tool.arguments());
        }
    }

    private void run() {
        exchange.onEnd(() -> answer.stop(new Denied(
                Code.NO_FINALITY_AUTHORITY,
                "serve:client",
                "the client left, or stopped reading",
                "Read the answer to its end.")));
        exchange.onShutdown(() -> answer.stop(new Denied(
                        Code.NO_FINALITY_AUTHORITY,
                        "serve:stopping",
                        "the server stopped before the answer's end",
                        "Ask again.")
                .withMessage("The server is stopping.")));
        exchange.watchForDisconnect();
        try {
            format.sendEnd(exchange, relay());
        } catch (IOException | ApiException | RuntimeException | Error failure) {
            Throwable told = cutShort(failure);
            if (exchange.isOpen()) {
                format.sendFailure(exchange, told);
            }
        }
    }

    /** Ends the act, and returns what the client is to be told. If the act had ended first, that is what broke the connection. */
    private Throwable cutShort(Throwable failure) {
        Denied failed = denialFor(failure);
        answer.stop(failed);
        Throwable ended = answer.outcome()
                .handle((_, thrown) -> thrown instanceof CompletionException ? thrown.getCause() : thrown)
                .join();
        if (ended instanceof StreamCutException cut && !cut.denial().rule().equals(failed.rule())) {
            return cut;
        }
        return failure instanceof IOException ? BadAnswerException.outward() : failure;
    }

    private static Denied denialFor(Throwable failure) {
        if (failure instanceof ApiException told) {
            Code code = told.status() == 400 ? Code.MALFORMED_ACT : Code.FAIL_CLOSED;
            return new Denied(code, "serve:request", "the client was told: " + told.getMessage(), "See that message.");
        }
        String why = failure instanceof IOException broken
                ? BadAnswerException.reason(broken)
                : "its answer could not be handled";
        return new Denied(Code.FAIL_CLOSED, "serve:model-server", "the model server failed: " + why, "Try again.");
    }

    private AnswerFormat.Ending relay() throws IOException, ApiException {
        // A model server that looked for stop strings in text that is still to be screened could be made to cut a
        // secret in two.
        boolean serverStops =
                !answer.hasContentRules() && !request.sampling.stop().isEmpty();
        ModelAnswer made = new ModelAnswer(
                request.choices, answer.logprobs().isPresent(), request.maxTokens.orElse(Integer.MAX_VALUE), this);
        boolean readWhole;
        try (ModelCall asked = server.post(
                request.choices.path, request.body(answer.logprobs(), serverStops, server), answer.outcome())) {
            call = asked;
            asked.beforeWait(this::flush);
            readWhole = made.read(asked, asked.isEventStream());
        }
        boolean byModel = readWhole && made.endedByModel() && !serverStops;
        boolean stopped = answer.end(0, byModel ? Generation.FinishReason.STOP : Generation.FinishReason.LENGTH);
        String reason = stopped ? "stop" : readWhole ? made.finishReason() : "length";
        if (readWhole && !stopped && releaseToolCalls(made) && reason.equals("stop")) {
            reason = "tool_calls";
        }
        long promptTokens = 0;
        if (format.showsUsage()) {
            answer.countBytes(USAGE_BYTES);
            promptTokens = readWhole || made.promptTokens() >= 0 ? made.promptTokens() : askPromptTokens();
        }
        var _ = answer.finish();
        return new AnswerFormat.Ending(
                reason,
                promptTokens < 0 || promptTokens > request.maxPromptTokens() ? 0 : promptTokens,
                answer.tokenCount());
    }

    /** The client is the one to run a tool, so there is no way to tell the model that a call was withheld. It ends the answer. */
    private boolean releaseToolCalls(ModelAnswer made) throws IOException {
        List<ModelAnswer.ToolCall> calls = made.toolCalls();
        for (ModelAnswer.ToolCall each : calls) {
            if (each.name().isEmpty()) {
                throw new BadAnswerException("a tool call has no name");
            }
            Optional<Denied> withheld = answer.write(new AnswerStream.ToolUse(
                    0, "", each.name().toString(), each.arguments().toString()));
            if (withheld.isPresent()) {
                answer.stop(withheld.get());
                throw new StreamCutException(withheld.get(), 0, false);
            }
        }
        return !calls.isEmpty();
    }

    /** A server gives its usage only at the end, so one that was cut off is asked again, for one token that nobody gets. */
    private long askPromptTokens() {
        flush();
        try (ModelCall again = server.post(request.choices.path, request.bodyForUsage(), answer.outcome())) {
            return Json.ofModelServer(again).path("usage").path("prompt_tokens").asInt();
        } catch (IOException | ApiException _) {
            return 0;
        }
    }

    @Override
    public boolean write(AnswerStream.Channel channel, String text, List<Token> tokens)
            throws IOException, ApiException {
        grew(text.length());
        if (toolChars > 0) {
            // The answer counts the pieces that are written to it, and a call's are not written until it is whole.
            answer.countTokens(pieces);
        }
        boolean wanted = answer.write(channel, text, tokens);
        reserve();
        if (format.waitingChars() > MAX_WAITING_CHARS) {
            flush();
        }
        return wanted && !format.isFull();
    }

    @Override
    public void toolCallGrew(int added) throws IOException, ApiException {
        grew(added);
        toolChars += added;
        reserve();
        answer.countTokens(pieces);
    }

    private void grew(int added) {
        requireNonNull(call).progressed();
        chars += added;
        pieces++;
    }

    /** Counts what is kept in memory, so that many large answers at once cannot fill the heap. */
    private void reserve() throws ApiException {
        long keptBytes = format.keptBytes() + 2 * toolChars;
        if (keptBytes > reservedBytes) {
            exchange.reserve(keptBytes - reservedBytes);
            reservedBytes = keptBytes;
        }
    }

    /** A count that makes no sense is ignored. */
    @Override
    public void counted(long tokens) throws IOException {
        long most = request.maxTokens.isPresent() ? request.maxTokens.getAsInt() : 4 * chars + MAX_UNSEEN_TOKENS;
        if (tokens <= Math.min(most, Sampling.MAX_TOKENS)) {
            answer.countTokens(tokens);
        }
    }

    /** Waits for the client, so that one which stops reading holds up its own answer at the model server, and no other. */
    private void flush() {
        if (format.waitingChars() > 0 && exchange.isOpen()) {
            exchange.sendPart(Exchange.EVENTS, format.takeEvents()).join();
        }
    }
}
