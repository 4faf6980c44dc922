#!/bin/sh
# A profile, a document, its decision and a judgement, with kcat. Needs a running worker.
set -eu
brokers=${STARSIEVE_KAFKA:-localhost:9092}
prefix=${STARSIEVE_PREFIX:-starsieve}
doc_id="story-$(date +%s)"

echo '{"id": "rates", "keywords": "interest rates"}' |
    kcat -b "$brokers" -P -t "$prefix.profiles" -k rates
printf '{"id": "%s", "title": "Interest rates rise", "text": "The bank raised interest rates."}\n' "$doc_id" |
    kcat -b "$brokers" -P -t "$prefix.documents"

# -e ends at the end of the topic; leave it out to follow. kcat reads only committed records by default.
until kcat -b "$brokers" -C -t "$prefix.decisions" -e -q | grep "\"$doc_id\""; do sleep 1; done

printf '{"profile_id": "rates", "doc_id": "%s", "relevant": true}\n' "$doc_id" |
    kcat -b "$brokers" -P -t "$prefix.feedback" -k rates
