package dev.holdgate.boot;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.http.MediaType;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A chat service that knows nothing of Holdgate. It runs on either web stack. */
@EnableAutoConfiguration
@RestController
class ChatApplication {
    final Refunds refunds = new Refunds();
    private final ChatClient client;
    private final Executor bootsExecutor;

    ChatApplication(ChatClient.Builder builder, ChatMemory memory, ThreadPoolTaskExecutor bootsExecutor) {
        this.bootsExecutor = bootsExecutor;
        bootsExecutor.getThreadPoolExecutor().prestartAllCoreThreads();
        client = builder.defaultAdvisors(
                        MessageChatMemoryAdvisor.builder(memory).build())
                .build();
    }

    @GetMapping(path = "/stream", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> stream(@RequestParam String conversation, @RequestParam String question) {
        return request(conversation, question).stream().content();
    }

    /** It makes its request on a thread that all requests share. */
    @GetMapping("/later")
    Mono<String> later(@RequestParam String conversation, @RequestParam String question) {
        return Mono.fromCallable(() -> call(conversation, question)).subscribeOn(Schedulers.boundedElastic());
    }

    /** It hands its request to a thread that is not told whose it is. */
    @GetMapping("/handed/{to}")
    String handed(@PathVariable String to, @RequestParam String conversation, @RequestParam String question) {
        Executor executor = switch (to) {
            case "boot" -> bootsExecutor;
            case "common" -> ForkJoinPool.commonPool();
            case "new" -> task -> Thread.ofVirtual().start(task);
            default -> task -> bootsExecutor.execute(new ContextPropagatingTaskDecorator().decorate(task));
        };
        return CompletableFuture.supplyAsync(() -> call(conversation, question), executor)
                .exceptionally(failure -> String.valueOf(failure.getCause().getCause()))
                .join();
    }

    @GetMapping("/call")
    String call(@RequestParam String conversation, @RequestParam String question) {
        return request(conversation, question).call().content();
    }

    private ChatClient.ChatClientRequestSpec request(String conversation, String question) {
        ChatClient.ChatClientRequestSpec request =
                client.prompt(question).advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, conversation));
        return question.startsWith("Refund") ? request.tools(refunds) : request;
    }
}
