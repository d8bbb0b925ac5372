package dev.holdgate.mcp.internal;

import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.call.Action;
import dev.holdgate.internal.call.Call;
import dev.holdgate.internal.json.Json;
import dev.holdgate.internal.sink.Permit;

/** An act that is released just before something else sends it: a reply inside a request, or a request once more. */
record Clearance(Gateway gateway, String method, Json args) implements Action {
    @Override
    public Call outline() {
        return gateway.outline(method);
    }

    /** Only the pin says that this is the server which the policy names. */
    @Override
    public Call observe() throws Refusal {
        var _ = gateway.pin();
        return outline().taking(args);
    }

    @Override
    public void effect(Permit permit, Call approved) throws Refusal {
        permit.proceed(approved.sizeBytes());
    }
}
