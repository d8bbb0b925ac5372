<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-integrations</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdgate-cuda-ipc</artifactId>
  <description>Landing slots on the GPU for a producer in another process.</description>

  <properties>
    <holdgate.module>dev.holdgate.cudaipc</holdgate.module>
    <holdgate.skipDouble>false</holdgate.skipDouble>
    <holdgate.skipEager>false</holdgate.skipEager>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.holdgate</groupId>
      <artifactId>cuda-bindings</artifactId>
    </dependency>
  </dependencies>
</project>
