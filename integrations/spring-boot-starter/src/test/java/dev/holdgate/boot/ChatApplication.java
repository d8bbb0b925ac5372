package dev.holdgate.boot;

import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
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

    ChatApplication(ChatClient.Builder builder, ChatMemory memory) {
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
