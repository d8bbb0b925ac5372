package dev.holdgate.langchain4j;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.StoreWrites;
import dev.holdgate.format.json.Json;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A chat memory whose changes are acts. */
record GovernedMemoryStore(ChatMemoryStore store, Egress egress, Intents intents, UnaryOperator<Intent> toStore)
        implements ChatMemoryStore, Governed.Decorator {
    /** An asynchronous memory updates the store on the thread that completes its read, where no invocation is current. */
    private static final ScopedValue<Read> AFTER = ScopedValue.newInstance();

    private record Read(Object memoryId, Supplier<Intent> intent) {}

    /** The list is a copy, since a store may hand out its own and a memory adds to it before it asks to update. */
    @Override
    public List<ChatMessage> getMessages(Object memoryId) {
        return new ArrayList<>(store.getMessages(memoryId));
    }

    @Override
    public void updateMessages(Object memoryId, List<ChatMessage> messages) {
        update(memoryId, List.copyOf(messages), intents.current());
    }

    @Override
    public void deleteMessages(Object memoryId) {
        delete(memoryId, intents.current());
    }

    @Override
    public CompletableFuture<List<ChatMessage>> getMessagesAsync(Object memoryId) {
        Read read = new Read(memoryId, Intents.take(intents::current));
        CompletableFuture<List<ChatMessage>> result = new CompletableFuture<>();
        var _ = Later.run(() -> ScopedValue.where(AFTER, read).call(() -> result.complete(getMessages(memoryId))))
                .exceptionally(result::completeExceptionally);
        return result;
    }

    @Override
    public CompletableFuture<Void> updateMessagesAsync(Object memoryId, List<ChatMessage> messages) {
        List<ChatMessage> copy = List.copyOf(messages);
        return later(memoryId, intent -> update(memoryId, copy, intent));
    }

    @Override
    public CompletableFuture<Void> deleteMessagesAsync(Object memoryId) {
        return later(memoryId, intent -> delete(memoryId, intent));
    }

    private CompletableFuture<Void> later(Object memoryId, Consumer<Intent> change) {
        boolean afterRead = ServiceCall.current() == null
                && AFTER.isBound()
                && AFTER.get().memoryId.equals(memoryId);
        Intent intent = afterRead ? AFTER.get().intent.get() : intents.current();
        return intents.later(intent, () -> {
                    change.accept(intent);
                    return true;
                })
                .thenAccept(_ -> {});
    }

    /** An update to nothing is a deletion, whatever it is called. */
    private void update(Object memoryId, List<ChatMessage> messages, Intent intent) {
        new StoreWrites(egress, () -> toStore.apply(intent), store)
                .run(
                        messages.isEmpty() ? StoreWrites.DELETE : StoreWrites.WRITE,
                        () -> Map.of(
                                "memory",
                                memoryId.toString(),
                                "rows",
                                messages.size(),
                                "messages",
                                Json.parse(ChatMessageSerializer.messagesToJson(messages.stream()
                                        .map(new SealedState(egress, intent)::forPolicy)
                                        .toList()))),
                        () -> store.updateMessages(memoryId, new ArrayList<>(messages)));
    }

    private void delete(Object memoryId, Intent intent) {
        new StoreWrites(egress, () -> toStore.apply(intent), store)
                .run(
                        StoreWrites.DELETE,
                        () -> Map.of("memory", memoryId.toString()),
                        () -> store.deleteMessages(memoryId));
    }
}
