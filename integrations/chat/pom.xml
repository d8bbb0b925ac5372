<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-integrations</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdgate-chat</artifactId>
  <description>What the decorators of chat frameworks share: answers, tool calls, stores and embeddings.</description>

  <properties>
    <holdgate.module>dev.holdgate.chat</holdgate.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>holdgate-detectors</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- Not networknt's validator: frameworks bring its versions 2 and 3, which cannot share a class path. -->
    <dependency>
      <groupId>dev.harrel</groupId>
      <artifactId>json-schema</artifactId>
      <version>1.8.2</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <!-- It has the policy term 'spending', which limits a tool's argument too. -->
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>holdgate-payments</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
