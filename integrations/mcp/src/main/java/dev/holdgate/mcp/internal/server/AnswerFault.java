package dev.holdgate.mcp.internal.server;

import java.io.IOException;

/**
 * The server has answered a request, so nothing is in doubt, but with a refusal or with what cannot be passed on. The
 * message is for the host, and holds no word of the server's, which may repeat the request.
 */
public final class AnswerFault extends IOException {
    private final String outward;
    private final boolean temporary;

    AnswerFault(String message, String outward, boolean temporary) {
        super(message);
        this.outward = outward;
        this.temporary = temporary;
    }

    /** Returns the cause as a clause for the client, with the server's own words. */
    public String outward() {
        return outward;
    }

    public boolean isTemporary() {
        return temporary;
    }
}
