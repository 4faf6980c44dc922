<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>Valley Post</title>
    <link>https://valley.example.org/</link>
    <description>Model-written stories for the guide to media monitoring. They are not real news.</description>
    <item>
      <guid>https://valley.example.org/4</guid>
      <link>https://valley.example.org/4</link>
      <pubDate>Mon, 04 Jan 2027 07:30:00 GMT</pubDate>
      <title>Brindle Foods recalls its oat bars</title>
      <description>Brindle Foods is recalling its oat bars after pieces of plastic were found in two batches. Shops will refund them without a receipt.</description>
    </item>
    <item>
      <guid>https://valley.example.org/3</guid>
      <link>https://valley.example.org/3</link>
      <pubDate>Mon, 04 Jan 2027 07:10:00 GMT</pubDate>
      <title>New mill brings 200 jobs</title>
      <description>The council has approved a flour mill that Brindle Foods will open by the river next spring.</description>
    </item>
    <item>
      <guid>https://valley.example.org/2</guid>
      <link>https://valley.example.org/2</link>
      <pubDate>Mon, 04 Jan 2027 06:50:00 GMT</pubDate>
      <title>Late goal decides the Brindle Foods Cup</title>
      <description>The home side won the final in the last minute, before a record crowd.</description>
    </item>
    <item>
      <guid>https://valley.example.org/1</guid>
      <link>https://valley.example.org/1</link>
      <pubDate>Mon, 04 Jan 2027 06:30:00 GMT</pubDate>
      <title>Brindle terrier wins the dog show</title>
      <description>The judges praised its coat. Its owner puts that down to simple foods and long walks.</description>
    </item>
  </channel>
</rss>
