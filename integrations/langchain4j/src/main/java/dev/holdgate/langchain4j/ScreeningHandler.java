package dev.holdgate.langchain4j;

import static dev.langchain4j.internal.Utils.isNullOrEmpty;
import static java.util.Objects.requireNonNull;

import dev.holdgate.NotReleasedException;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteToolCall;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialThinkingContext;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a model and the application's handler, which is called by one thread at a time. It is also the handle that
 * the application cancels by, since a model that is cancelled says nothing more, and its act would stay open.
 */
final class ScreeningHandler implements StreamingChatResponseHandler, StreamingHandle {
    private final StreamingChatResponseHandler application;
    private final AtomicBoolean ended = new AtomicBoolean();
    private final Lock turn = new ReentrantLock();
    private volatile @Nullable Reply reply;
    private volatile @Nullable Thread starting;
    private volatile @Nullable StreamingHandle model;
    private volatile boolean cancelled;
    private volatile boolean callsComeInPieces;

    ScreeningHandler(StreamingChatResponseHandler application) {
        this.application = application;
    }

    /** Opens the answer and, unless that is denied, asks the model. Any failure goes to the application's handler. */
    void start(Supplier<Reply> open, Consumer<ChatRequest> ask) {
        starting = Thread.currentThread();
        try {
            Reply opened = open.get();
            reply = opened;
            if (ended.get()) {
                opened.close();
                return;
            }
            opened.whenCut(this::cut);
            ask.accept(opened.request);
        } catch (RuntimeException | Error failure) {
            onError(failure);
        } finally {
            starting = null;
        }
    }

    /** A revocation ends the answer even while the provider is silent. */
    private void cut(NotReleasedException why) {
        if (!ended.get()) {
            var _ = Later.run(() -> {
                abort(why, _ -> {});
                return true;
            });
        }
    }

    @Override
    public void onPartialResponse(String text) {
        step(open -> sendText(open.text.write(text)));
    }

    @Override
    public void onPartialResponse(PartialResponse text, PartialResponseContext context) {
        model = context.streamingHandle();
        onPartialResponse(text.text());
    }

    @Override
    public void onPartialThinking(PartialThinking thinking) {
        step(open -> sendThinking(open.thinking.write(thinking.text())));
    }

    @Override
    public void onPartialThinking(PartialThinking thinking, PartialThinkingContext context) {
        model = context.streamingHandle();
        onPartialThinking(thinking);
    }

    /** Part of a JSON text cannot be screened, since an escape may hide anything. */
    @Override
    public void onPartialToolCall(PartialToolCall withheld) {
        step(_ -> callsComeInPieces = true);
    }

    @Override
    public void onPartialToolCall(PartialToolCall withheld, PartialToolCallContext context) {
        model = context.streamingHandle();
        onPartialToolCall(withheld);
    }

    @Override
    public void onCompleteToolCall(CompleteToolCall raw) {
        step(open -> {
            ToolExecutionRequest call = open.streamedCall(raw.toolExecutionRequest());
            if (callsComeInPieces && !cancelled && !isNullOrEmpty(call.arguments())) {
                PartialToolCall whole = PartialToolCall.builder()
                        .index(raw.index())
                        .id(call.id())
                        .name(call.name())
                        .partialArguments(call.arguments())
                        .build();
                application.onPartialToolCall(whole, new PartialToolCallContext(this));
            }
            if (!cancelled) {
                application.onCompleteToolCall(new CompleteToolCall(raw.index(), call));
            }
        });
    }

    /** Nobody knows what such an event holds, so it is dropped. */
    @Override
    public void onUnmappedRawEvent(Object event) {}

    @Override
    public void onCompleteResponse(ChatResponse raw) {
        step(open -> {
            ChatResponse screened = open.complete(raw);
            sendThinking(open.thinking.unsent());
            sendText(open.text.unsent());
            if (end(_ -> {})) {
                try {
                    application.onCompleteResponse(screened);
                } catch (RuntimeException | Error failure) {
                    // An AI service runs its tools in there, and expects to hear of their failure as a bare model tells
                    // it.
                    application.onError(failure);
                }
            }
        });
    }

    @Override
    public void onError(Throwable failure) {
        abort(failure, open -> open.fail(failure));
    }

    private void abort(Throwable failure, Consumer<Reply> beforeClosing) {
        inTurn(() -> {
            if (end(beforeClosing)) {
                stopModel();
                application.onError(failure);
            }
        });
    }

    /** Closing waits for the log, and the application may cancel on an event loop. */
    @Override
    public void cancel() {
        cancelled = true;
        ended.set(true);
        stopModel();
        var _ = Later.run(() -> end(_ -> {}));
    }

    @Override
    public boolean isCancelled() {
        return cancelled;
    }

    private void sendText(String released) {
        if (!released.isEmpty() && !cancelled) {
            application.onPartialResponse(new PartialResponse(released), new PartialResponseContext(this));
        }
    }

    private void sendThinking(String released) {
        if (!released.isEmpty() && !cancelled) {
            application.onPartialThinking(new PartialThinking(released), new PartialThinkingContext(this));
        }
    }

    private void step(Consumer<Reply> step) {
        inTurn(() -> {
            if (ended.get()) {
                stopModel();
                return;
            }
            try {
                step.accept(requireNonNull(reply));
            } catch (RuntimeException | Error failure) {
                abort(failure, _ -> {});
            }
        });
    }

    private void inTurn(Runnable work) {
        turn.lock();
        try {
            if (Thread.currentThread().equals(starting)) {
                work.run();
            } else {
                Intents.callBack(work);
            }
        } finally {
            turn.unlock();
        }
    }

    private boolean end(Consumer<Reply> beforeClosing) {
        boolean first = !ended.getAndSet(true);
        Reply open = reply;
        if (open != null) {
            if (first) {
                beforeClosing.accept(open);
            }
            open.close();
        }
        return first;
    }

    private void stopModel() {
        StreamingHandle handle = model;
        try {
            if (handle != null && !handle.isCancelled()) {
                handle.cancel();
            }
        } catch (UnsupportedFeatureException _) {
            // It runs to its end, and all that it says is dropped.
        }
    }
}
