package dev.holdgate.langchain4j;

import static dev.langchain4j.internal.Utils.isNullOrEmpty;

import dev.langchain4j.internal.ObservabilityListeners;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import java.lang.reflect.Field;
import java.util.AbstractList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a chat model's listeners from its raw output. Most models call them in {@code chat}, around {@code doChat}, so the
 * decorator calls {@code doChat} and tells them itself. Some, such as Vertex AI's, have only {@code chat}, and call the
 * listeners in a field of their own. From those the listeners are taken away.
 */
final class Listeners {
    private Listeners() {}

    /** Tells whether the decorator must go round the model's {@code chat}, which would tell somebody. */
    static boolean any(List<ChatModelListener> own) {
        return !isNullOrEmpty(ObservabilityListeners.chat(own));
    }

    /** Returns a model's listeners, whether or not they have been taken from it. */
    static List<ChatModelListener> of(List<ChatModelListener> reported) {
        return reported instanceof Taken taken ? taken.listeners : reported;
    }

    /** Tells whether a model has a {@code doChat} of its own with such parameters. */
    static boolean hasDoChat(Object model, Class<?>... parameters) {
        try {
            Class<?> declaring =
                    model.getClass().getMethod("doChat", parameters).getDeclaringClass();
            return declaring != ChatModel.class && declaring != StreamingChatModel.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("this version of LangChain4j has no doChat", e);
        }
    }

    /** Leaves a model with no listeners to call. Those that it had can still be found with {@link #of}. */
    @SuppressWarnings("ReferenceEquality") // The field is known by the list that it holds.
    static void takeFrom(Object model, @Nullable List<ChatModelListener> reported) {
        if (reported == null || reported.isEmpty()) {
            return;
        }
        Exception failure = null;
        for (Class<?> type = model.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                try {
                    if (field.getType() == List.class && field.trySetAccessible() && field.get(model) == reported) {
                        field.set(model, new Taken(reported));
                        return;
                    }
                } catch (IllegalAccessException e) {
                    failure = e;
                }
            }
        }
        throw new IllegalArgumentException(
                model.getClass().getName() + " would call its listeners with output that is not screened:"
                        + " build it without them, or have it implement doChat",
                failure);
    }

    private static final class Taken extends AbstractList<ChatModelListener> {
        private final List<ChatModelListener> listeners;

        Taken(List<ChatModelListener> listeners) {
            this.listeners = listeners;
        }

        @Override
        public ChatModelListener get(int index) {
            throw new IndexOutOfBoundsException(index);
        }

        @Override
        public int size() {
            return 0;
        }
    }
}
