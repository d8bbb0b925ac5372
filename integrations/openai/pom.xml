<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-integrations</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdgate-openai</artifactId>
  <description>An HTTP server for OpenAI's chat, completions and embeddings routes.</description>

  <properties>
    <holdgate.module>dev.holdgate.openai</holdgate.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
      <version>12.1.13</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>holdgate-chat</artifactId>
    </dependency>
  </dependencies>
</project>
