package dev.holdgate.openai;

import java.io.IOException;
import java.io.Serial;

/** A model server has failed, or has said what it must not. The message is ours, and has none of the server's words. */
final class BadAnswerException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    BadAnswerException(String reason) {
        super(reason);
    }

    /** Returns why an exchange with a model server failed, in words that may be logged. */
    static String reason(IOException failure) {
        return failure instanceof BadAnswerException ? String.valueOf(failure.getMessage()) : "its connection broke";
    }

    /** Returns what a client is told of any such failure. */
    static ApiException outward() {
        return new ApiException(502, "model_server_failed", "The model server failed.");
    }
}
