package dev.holdgate.boot;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.ai.tool.annotation.Tool;

/** A tool for Spring AI. */
final class Refunds {
    final List<Integer> made = new CopyOnWriteArrayList<>();

    @Tool(description = "Refunds an amount")
    String refund(int amount) {
        made.add(amount);
        return "done";
    }
}
