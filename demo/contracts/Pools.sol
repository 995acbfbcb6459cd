// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// A toy market. It holds no tokens and only keeps count.
contract Pool {
    int256 public reserve;

    event Opened(string name);
    event Swap(address indexed trader, int256 amount);
    event Sync(int256 reserve);

    /// This log comes before the factory's, so an indexer meets it before it has heard of the pool.
    constructor(string memory name) {
        emit Opened(name);
    }

    function swap(int256 amount) external {
        reserve += amount;
        emit Swap(msg.sender, amount);
        emit Sync(reserve);
    }
}

contract Factory {
    address[] public pools;

    event PoolCreated(address indexed creator, address pool);

    function createPool(string calldata name) external {
        address pool = address(new Pool(name));
        pools.push(pool);
        emit PoolCreated(msg.sender, pool);
    }
}
