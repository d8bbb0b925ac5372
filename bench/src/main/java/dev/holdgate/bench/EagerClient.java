package dev.holdgate.bench;

import dev.holdgate.Generation;
import java.util.concurrent.Flow;

/** Takes an answer as fast as it comes, and drops it. The generation's outcome says how it ended. */
public final class EagerClient implements Flow.Subscriber<Generation.Chunk> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(Generation.Chunk chunk) {}

    @Override
    public void onError(Throwable cut) {}

    @Override
    public void onComplete() {}
}
