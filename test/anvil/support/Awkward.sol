// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Events that are legal Solidity and hard to turn into tables.
contract Awkward {
    struct Leg {
        address asset;
        int128 size;
    }

    struct Order {
        string memo;
        Leg[] legs;
        bytes4 tag;
    }

    event Overloaded(uint256 value);
    event Overloaded(address who, bool flag);
    event Unnamed(address indexed, uint8, bytes);
    event Placed(Order order);
    event Nested(uint256[][] grid, string[2] pair, uint8[] none);
    event Labelled(string indexed label, string plain);
    event Signed(int8 indexed tiny, int48 small, int256 least, uint256 most);
    event Reserved(uint256 id, uint32 timestamp, string checkpoint, bool operation, uint8 indexed limit);
    event AnEventWhoseNameGoesOnForFarLongerThanAnyTableNameIsAllowedTo(
        uint8 indexed anArgumentWhoseNameGoesOnForFarLongerThanAnyColumnNameIsAllowedToFirst,
        uint8 indexed anArgumentWhoseNameGoesOnForFarLongerThanAnyColumnNameIsAllowedToSecond
    );
    event Said(string text, string[1] inJson);
    event Bare();

    address constant SOMEONE = 0xABcdEFABcdEFabcdEfAbCdefabcdeFABcDEFabCD;

    function emitShapes() external {
        emit Overloaded(7);
        emit Overloaded(SOMEONE, false);
        emit Unnamed(SOMEONE, 0, hex"00ff");

        Leg[] memory legs = new Leg[](2);
        legs[0] = Leg(SOMEONE, -5);
        legs[1] = Leg(address(0), type(int128).max);
        emit Placed(Order("two legs", legs, 0xdeadbeef));

        uint256[][] memory grid = new uint256[][](2);
        grid[1] = new uint256[](2);
        grid[1][1] = type(uint256).max;
        emit Nested(grid, ["", "right"], new uint8[](0));

        emit Labelled("tide", "tide");
        emit Signed(type(int8).min, type(int48).min, type(int256).min, type(uint256).max);
        emit Reserved(1, 2, "three", true, 5);
        emit AnEventWhoseNameGoesOnForFarLongerThanAnyTableNameIsAllowedTo(1, 2);
        emit Bare();
    }

    /// Takes bytes, because a string may hold any.
    function say(bytes[] calldata texts) external {
        for (uint256 i; i < texts.length; i++) emit Said(string(texts[i]), [string(texts[i])]);
    }
}
