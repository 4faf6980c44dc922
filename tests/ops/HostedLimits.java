import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** As on hosted Kafka: a topic named "hosted..." takes records of 8 MiB at most, and "strict..." the broker's default. */
public class HostedLimits implements CreateTopicPolicy {
    public void validate(RequestMetadata request) {
        String topic = request.topic();
        long most = topic.startsWith("hosted") ? 8 << 20 : topic.startsWith("strict") ? 0 : Long.MAX_VALUE;
        if (Long.parseLong(request.configs().getOrDefault("max.message.bytes", "0")) > most) {
            throw new PolicyViolationException("max.message.bytes must not exceed " + most);
        }
    }

    public void configure(Map<String, ?> settings) {}

    public void close() {}
}
