<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>Business Daily</title>
    <link>https://business.example.org/</link>
    <description>Model-written stories for the guide to media monitoring. They are not real news.</description>
    <item>
      <guid>https://business.example.org/3</guid>
      <link>https://business.example.org/3</link>
      <pubDate>Mon, 04 Jan 2027 06:40:00 GMT</pubDate>
      <title>Central bank holds interest rates</title>
      <description>The bank left its rate at four percent, and said that inflation is easing.</description>
    </item>
    <item>
      <guid>https://business.example.org/2</guid>
      <link>https://business.example.org/2</link>
      <pubDate>Mon, 04 Jan 2027 06:20:00 GMT</pubDate>
      <title>Brindle Foods recalls oat bars</title>
      <description>Brindle Foods is recalling its oat bars after pieces of plastic were found in two batches. Shops will refund them without a receipt.</description>
    </item>
    <item>
      <guid>https://business.example.org/1</guid>
      <link>https://business.example.org/1</link>
      <pubDate>Mon, 04 Jan 2027 06:00:00 GMT</pubDate>
      <title>Port strike enters its second week</title>
      <description>Dockers turned down a new pay offer, and forty ships are waiting to unload.</description>
    </item>
  </channel>
</rss>
