// SPDX-License-Identifier: Apache-2.0
// The data flow between runs of gadgets, which must have no loop.
//
// A node is a run, or a place where secrets from several runs meet. Edges point upstream. Only an
// open run gains edges, so a node with no open run upstream can never lie on a new loop: `collect`
// drops it, which keeps the graph small and lets the nets' values settle.
#pragma once

#include <span>
#include <vector>

#include "value.h"

class RunGraph {
 public:
  struct Hop {
    Net place;
    uint32_t cycle;
    Net via;  // the operand of `place` through which the loop arrives
  };

  size_t size() const { return nodes_.size() - kFirstNode; }

  Value add_node(Net place, uint32_t cycle) {
    nodes_.push_back({place, cycle, kNoEdge});
    return nodes_.size() - 1;
  }

  void add_edge(Value node, Value source, Net via) {
    edges_.push_back({source, via, nodes_[node].last_edge});
    nodes_[node].last_edge = edges_.size() - 1;
  }

  // Whether `source` is `node` or one of its newest few sources. A miss only costs a node.
  bool includes(Value node, Value source) const {
    uint32_t edge = nodes_[node].last_edge;
    for (int left = kSearchedEdges; left > 0 && edge != kNoEdge; left--) {
      if (edges_[edge].source == source) return true;
      edge = edges_[edge].next;
    }
    return node == source;
  }

  template <typename Visit>
  void for_each_edge(Visit visit) const {
    for (Value node = kFirstNode; node < nodes_.size(); node++) {
      for (uint32_t edge = nodes_[node].last_edge; edge != kNoEdge; edge = edges_[edge].next) {
        visit(node, edges_[edge].source);
      }
    }
  }

  // Returns a loop, downstream first, if there is one. Otherwise drops what no longer matters and
  // renumbers the rest in `values`, sources first. `runs` are the nets that hold the open runs.
  std::vector<Hop> collect(std::span<Value> values, std::span<const Net> runs) {
    std::vector<Mark> marks(nodes_.size(), kUnseen);
    std::vector<bool> open(nodes_.size());
    for (Net run : runs) open[values[run]] = true;
    std::vector<Value> live;
    std::vector<Frame> stack;
    for (Value root = kFirstNode; root < nodes_.size(); root++) {
      if (marks[root] == kUnseen && !search(root, open, marks, live, stack)) return loop_on(stack);
    }
    compact(values, marks, live);
    return {};
  }

 private:
  static constexpr uint32_t kNoEdge = UINT32_MAX;
  static constexpr int kSearchedEdges = 6;

  struct Node {
    Net place;
    uint32_t cycle;
    uint32_t last_edge;
  };
  struct Edge {
    Value source;
    Net via;
    uint32_t next;
  };
  struct Frame {
    Value node;
    uint32_t edge;
    bool live;
  };
  enum Mark : uint8_t { kUnseen, kOnStack, kDead, kLive, kKept };

  // Depth first. On a loop, returns false with the loop at the top of the stack.
  bool search(Value root, const std::vector<bool>& open, std::vector<Mark>& marks,
              std::vector<Value>& live, std::vector<Frame>& stack) const {
    const auto enter = [&](Value node) {
      marks[node] = kOnStack;
      stack.push_back({node, nodes_[node].last_edge, open[node]});
    };
    enter(root);
    while (!stack.empty()) {
      Frame& top = stack.back();
      if (top.edge == kNoEdge) {
        marks[top.node] = top.live ? kLive : kDead;
        if (top.live) live.push_back(top.node);
        stack.pop_back();
        continue;
      }
      const Edge& edge = edges_[top.edge];
      if (marks[edge.source] == kOnStack) return false;
      if (marks[edge.source] == kUnseen) {
        enter(edge.source);
      } else {
        top.live |= marks[edge.source] == kLive;
        top.edge = edge.next;
      }
    }
    return true;
  }

  std::vector<Hop> loop_on(const std::vector<Frame>& stack) const {
    const Value first = edges_[stack.back().edge].source;
    std::vector<Hop> loop;
    for (const Frame& frame : stack) {
      if (frame.node != first && loop.empty()) continue;
      const Node& node = nodes_[frame.node];
      loop.push_back({node.place, node.cycle, edges_[frame.edge].via});
    }
    return loop;
  }

  void compact(std::span<Value> values, std::vector<Mark>& marks, const std::vector<Value>& live) {
    const auto keep = [&](Value node) {
      if (marks[node] == kLive) marks[node] = kKept;
    };
    for (Value value : values) keep(value);
    for (auto node = live.rbegin(); node != live.rend(); ++node) {
      if (marks[*node] != kKept) continue;
      for (uint32_t edge = nodes_[*node].last_edge; edge != kNoEdge; edge = edges_[edge].next) {
        keep(edges_[edge].source);
      }
    }
    RunGraph kept;
    std::vector<Value> renamed(nodes_.size(), kSecret);
    for (Value node : live) {
      if (marks[node] != kKept) continue;
      renamed[node] = kept.add_node(nodes_[node].place, nodes_[node].cycle);
      for (uint32_t edge = nodes_[node].last_edge; edge != kNoEdge; edge = edges_[edge].next) {
        const Value source = renamed[edges_[edge].source];
        if (is_node(source)) kept.add_edge(renamed[node], source, edges_[edge].via);
      }
    }
    for (Value& value : values) {
      if (is_node(value)) value = renamed[value];
    }
    nodes_.assign(kept.nodes_.begin(), kept.nodes_.end());
    edges_.assign(kept.edges_.begin(), kept.edges_.end());
  }

  std::vector<Node> nodes_ = std::vector<Node>(kFirstNode, Node{0, 0, kNoEdge});
  std::vector<Edge> edges_;
};
